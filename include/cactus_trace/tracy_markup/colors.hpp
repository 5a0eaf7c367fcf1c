/* Private: X11's names of colours, so that markup with them compiles. No event has a colour. */
#ifndef CACTUS_TRACE_TRACY_COLORS_HPP
#define CACTUS_TRACE_TRACY_COLORS_HPP

/* X11 has Red and Red1 to Red4, and Gray and Gray0 to Gray100. */
/* clang-format off */
#define CACTUS_TRACE_SHADES_(name) name, name##1, name##2, name##3, name##4
#define CACTUS_TRACE_DIGITS_(name) \
    name##0, name##1, name##2, name##3, name##4, name##5, name##6, name##7, name##8, name##9
#define CACTUS_TRACE_GRAYS_(name) \
    name, CACTUS_TRACE_DIGITS_(name), CACTUS_TRACE_DIGITS_(name##1), \
    CACTUS_TRACE_DIGITS_(name##2), CACTUS_TRACE_DIGITS_(name##3), CACTUS_TRACE_DIGITS_(name##4), \
    CACTUS_TRACE_DIGITS_(name##5), CACTUS_TRACE_DIGITS_(name##6), CACTUS_TRACE_DIGITS_(name##7), \
    CACTUS_TRACE_DIGITS_(name##8), CACTUS_TRACE_DIGITS_(name##9), name##100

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

        CACTUS_TRACE_SHADES_(AntiqueWhite), CACTUS_TRACE_SHADES_(Aquamarine),
        CACTUS_TRACE_SHADES_(Azure), CACTUS_TRACE_SHADES_(Bisque), CACTUS_TRACE_SHADES_(Blue),
        CACTUS_TRACE_SHADES_(Brown), CACTUS_TRACE_SHADES_(Burlywood),
        CACTUS_TRACE_SHADES_(CadetBlue), CACTUS_TRACE_SHADES_(Chartreuse),
        CACTUS_TRACE_SHADES_(Chocolate), CACTUS_TRACE_SHADES_(Coral),
        CACTUS_TRACE_SHADES_(Cornsilk), CACTUS_TRACE_SHADES_(Cyan),
        CACTUS_TRACE_SHADES_(DarkGoldenrod), CACTUS_TRACE_SHADES_(DarkOliveGreen),
        CACTUS_TRACE_SHADES_(DarkOrange), CACTUS_TRACE_SHADES_(DarkOrchid),
        CACTUS_TRACE_SHADES_(DarkSeaGreen), CACTUS_TRACE_SHADES_(DarkSlateGray),
        CACTUS_TRACE_SHADES_(DeepPink), CACTUS_TRACE_SHADES_(DeepSkyBlue),
        CACTUS_TRACE_SHADES_(DodgerBlue), CACTUS_TRACE_SHADES_(Firebrick),
        CACTUS_TRACE_SHADES_(Gold), CACTUS_TRACE_SHADES_(Goldenrod), CACTUS_TRACE_SHADES_(Green),
        CACTUS_TRACE_SHADES_(Honeydew), CACTUS_TRACE_SHADES_(HotPink),
        CACTUS_TRACE_SHADES_(IndianRed), CACTUS_TRACE_SHADES_(Ivory), CACTUS_TRACE_SHADES_(Khaki),
        CACTUS_TRACE_SHADES_(LavenderBlush), CACTUS_TRACE_SHADES_(LemonChiffon),
        CACTUS_TRACE_SHADES_(LightBlue), CACTUS_TRACE_SHADES_(LightCyan),
        CACTUS_TRACE_SHADES_(LightGoldenrod), CACTUS_TRACE_SHADES_(LightPink),
        CACTUS_TRACE_SHADES_(LightSalmon), CACTUS_TRACE_SHADES_(LightSkyBlue),
        CACTUS_TRACE_SHADES_(LightSteelBlue), CACTUS_TRACE_SHADES_(LightYellow),
        CACTUS_TRACE_SHADES_(Magenta), CACTUS_TRACE_SHADES_(Maroon),
        CACTUS_TRACE_SHADES_(MediumOrchid), CACTUS_TRACE_SHADES_(MediumPurple),
        CACTUS_TRACE_SHADES_(MistyRose), CACTUS_TRACE_SHADES_(NavajoWhite),
        CACTUS_TRACE_SHADES_(OliveDrab), CACTUS_TRACE_SHADES_(Orange),
        CACTUS_TRACE_SHADES_(OrangeRed), CACTUS_TRACE_SHADES_(Orchid),
        CACTUS_TRACE_SHADES_(PaleGreen), CACTUS_TRACE_SHADES_(PaleTurquoise),
        CACTUS_TRACE_SHADES_(PaleVioletRed), CACTUS_TRACE_SHADES_(PeachPuff),
        CACTUS_TRACE_SHADES_(Pink), CACTUS_TRACE_SHADES_(Plum), CACTUS_TRACE_SHADES_(Purple),
        CACTUS_TRACE_SHADES_(Red), CACTUS_TRACE_SHADES_(RosyBrown), CACTUS_TRACE_SHADES_(RoyalBlue),
        CACTUS_TRACE_SHADES_(Salmon), CACTUS_TRACE_SHADES_(SeaGreen),
        CACTUS_TRACE_SHADES_(Seashell), CACTUS_TRACE_SHADES_(Sienna), CACTUS_TRACE_SHADES_(SkyBlue),
        CACTUS_TRACE_SHADES_(SlateBlue), CACTUS_TRACE_SHADES_(SlateGray),
        CACTUS_TRACE_SHADES_(Snow), CACTUS_TRACE_SHADES_(SpringGreen),
        CACTUS_TRACE_SHADES_(SteelBlue), CACTUS_TRACE_SHADES_(Tan), CACTUS_TRACE_SHADES_(Thistle),
        CACTUS_TRACE_SHADES_(Tomato), CACTUS_TRACE_SHADES_(Turquoise),
        CACTUS_TRACE_SHADES_(VioletRed), CACTUS_TRACE_SHADES_(Wheat), CACTUS_TRACE_SHADES_(Yellow),

        CACTUS_TRACE_GRAYS_(Gray), CACTUS_TRACE_GRAYS_(Grey)
    };
};

} // namespace tracy
/* clang-format on */

#undef CACTUS_TRACE_SHADES_
#undef CACTUS_TRACE_DIGITS_
#undef CACTUS_TRACE_GRAYS_

#endif
