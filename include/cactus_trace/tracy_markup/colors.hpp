/* Private: X11's names of colours, so that markup with them compiles. No event has a colour. */
#ifndef CACTUS_TRACE_TRACY_COLORS_HPP
#define CACTUS_TRACE_TRACY_COLORS_HPP

/* clang-format off */
#define CACTUS_TRACE_5_(name) name, name##1, name##2, name##3, name##4
#define CACTUS_TRACE_10_(name) \
    name##0, name##1, name##2, name##3, name##4, name##5, name##6, name##7, name##8, name##9
#define CACTUS_TRACE_102_(name) \
    name, CACTUS_TRACE_10_(name), CACTUS_TRACE_10_(name##1), CACTUS_TRACE_10_(name##2), \
    CACTUS_TRACE_10_(name##3), CACTUS_TRACE_10_(name##4), CACTUS_TRACE_10_(name##5), \
    CACTUS_TRACE_10_(name##6), CACTUS_TRACE_10_(name##7), CACTUS_TRACE_10_(name##8), \
    CACTUS_TRACE_10_(name##9), name##100

namespace tracy
{

/* The values are distinct, but are not RGB. */
struct Color {
    enum ColorType {
        AliceBlue, Aqua, Beige, Black, BlanchedAlmond, BlueViolet, CornflowerBlue, Crimson,
        DarkBlue, DarkCyan, DarkGray, DarkGreen, DarkGrey, DarkKhaki, DarkMagenta, DarkRed,
        DarkSalmon, DarkSlateBlue, DarkSlateGrey, DarkTurquoise, DarkViolet, DimGray, DimGrey,
        FloralWhite, ForestGreen, Fuchsia, Gainsboro, GhostWhite, GreenYellow, Indigo, Lavender,
        LawnGreen, LightCoral, LightGoldenrodYellow, LightGray, LightGreen, LightGrey,
        LightSeaGreen, LightSlateBlue, LightSlateGray, LightSlateGrey, Lime, LimeGreen, Linen,
        MediumAquamarine, MediumBlue, MediumSeaGreen, MediumSlateBlue, MediumSpringGreen,
        MediumTurquoise, MediumVioletRed, MidnightBlue, MintCream, Moccasin, Navy, NavyBlue,
        OldLace, Olive, PaleGoldenrod, PapayaWhip, Peru, PowderBlue, RebeccaPurple, SaddleBrown,
        SandyBrown, Silver, SlateGrey, Teal, Violet, WebGray, WebGreen, WebGrey, WebMaroon,
        WebPurple, White, WhiteSmoke, X11Gray, X11Green, X11Grey, X11Maroon, X11Purple, YellowGreen,

        CACTUS_TRACE_5_(AntiqueWhite), CACTUS_TRACE_5_(Aquamarine), CACTUS_TRACE_5_(Azure),
        CACTUS_TRACE_5_(Bisque), CACTUS_TRACE_5_(Blue), CACTUS_TRACE_5_(Brown),
        CACTUS_TRACE_5_(Burlywood), CACTUS_TRACE_5_(CadetBlue), CACTUS_TRACE_5_(Chartreuse),
        CACTUS_TRACE_5_(Chocolate), CACTUS_TRACE_5_(Coral), CACTUS_TRACE_5_(Cornsilk),
        CACTUS_TRACE_5_(Cyan), CACTUS_TRACE_5_(DarkGoldenrod), CACTUS_TRACE_5_(DarkOliveGreen),
        CACTUS_TRACE_5_(DarkOrange), CACTUS_TRACE_5_(DarkOrchid), CACTUS_TRACE_5_(DarkSeaGreen),
        CACTUS_TRACE_5_(DarkSlateGray), CACTUS_TRACE_5_(DeepPink), CACTUS_TRACE_5_(DeepSkyBlue),
        CACTUS_TRACE_5_(DodgerBlue), CACTUS_TRACE_5_(Firebrick), CACTUS_TRACE_5_(Gold),
        CACTUS_TRACE_5_(Goldenrod), CACTUS_TRACE_5_(Green), CACTUS_TRACE_5_(Honeydew),
        CACTUS_TRACE_5_(HotPink), CACTUS_TRACE_5_(IndianRed), CACTUS_TRACE_5_(Ivory),
        CACTUS_TRACE_5_(Khaki), CACTUS_TRACE_5_(LavenderBlush), CACTUS_TRACE_5_(LemonChiffon),
        CACTUS_TRACE_5_(LightBlue), CACTUS_TRACE_5_(LightCyan), CACTUS_TRACE_5_(LightGoldenrod),
        CACTUS_TRACE_5_(LightPink), CACTUS_TRACE_5_(LightSalmon), CACTUS_TRACE_5_(LightSkyBlue),
        CACTUS_TRACE_5_(LightSteelBlue), CACTUS_TRACE_5_(LightYellow), CACTUS_TRACE_5_(Magenta),
        CACTUS_TRACE_5_(Maroon), CACTUS_TRACE_5_(MediumOrchid), CACTUS_TRACE_5_(MediumPurple),
        CACTUS_TRACE_5_(MistyRose), CACTUS_TRACE_5_(NavajoWhite), CACTUS_TRACE_5_(OliveDrab),
        CACTUS_TRACE_5_(Orange), CACTUS_TRACE_5_(OrangeRed), CACTUS_TRACE_5_(Orchid),
        CACTUS_TRACE_5_(PaleGreen), CACTUS_TRACE_5_(PaleTurquoise), CACTUS_TRACE_5_(PaleVioletRed),
        CACTUS_TRACE_5_(PeachPuff), CACTUS_TRACE_5_(Pink), CACTUS_TRACE_5_(Plum),
        CACTUS_TRACE_5_(Purple), CACTUS_TRACE_5_(Red), CACTUS_TRACE_5_(RosyBrown),
        CACTUS_TRACE_5_(RoyalBlue), CACTUS_TRACE_5_(Salmon), CACTUS_TRACE_5_(SeaGreen),
        CACTUS_TRACE_5_(Seashell), CACTUS_TRACE_5_(Sienna), CACTUS_TRACE_5_(SkyBlue),
        CACTUS_TRACE_5_(SlateBlue), CACTUS_TRACE_5_(SlateGray), CACTUS_TRACE_5_(Snow),
        CACTUS_TRACE_5_(SpringGreen), CACTUS_TRACE_5_(SteelBlue), CACTUS_TRACE_5_(Tan),
        CACTUS_TRACE_5_(Thistle), CACTUS_TRACE_5_(Tomato), CACTUS_TRACE_5_(Turquoise),
        CACTUS_TRACE_5_(VioletRed), CACTUS_TRACE_5_(Wheat), CACTUS_TRACE_5_(Yellow),

        CACTUS_TRACE_102_(Gray), CACTUS_TRACE_102_(Grey)
    };
};

} // namespace tracy
/* clang-format on */

#undef CACTUS_TRACE_5_
#undef CACTUS_TRACE_10_
#undef CACTUS_TRACE_102_

#endif
