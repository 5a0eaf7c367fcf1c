#include "report/trend.h"

#include <math.h>

#define DRAWN_MAX 1e290 /* values are clamped to this, so that sums and axes don't overflow */

void ct_trend_init(struct ct_trend *trend, const struct ct_series *series)
{
    trend->series = series;
    trend->low = (double)CT_MAX(series->values.min, 1);
    trend->high = fmax((double)series->values.max, trend->low * 1.06 + 1);
    trend->is_logarithmic = trend->high > 4 * trend->low;
}

/* The value that the event adds to its series, or NaN if it adds none. */
static double value_of(const struct ct_analysed_event *analysed)
{
    const struct ct_event *event = analysed->event;
    enum ct_series_type type = analysed->series->type;

    if (type == CT_SERIES_COUNTER)
        return (double)ct_counter_sample_of(event).value;
    if (analysed->cut || (type == CT_SERIES_FLOW && event->kind != CT_FLOW_END) ||
        (type == CT_SERIES_LOOP && analysed->start == event->time))
        return NAN;
    return (double)(event->time - CT_MIN(analysed->start, event->time));
}

static void add_to_histogram(struct ct_trend *trend, double value, bool is_miss)
{
    const double low = trend->low, high = trend->high, at = fmax(value, low);
    const double share =
        trend->is_logarithmic ? log(at / low) / log(high / low) : (at - low) / (high - low);
    const size_t bin = (size_t)fmin(share * CT_HISTOGRAM_BINS, CT_HISTOGRAM_BINS - 1);

    trend->histogram[bin].count++;
    trend->histogram[bin].misses += is_miss;
}

void ct_trend_add(struct ct_trend *trend, const struct ct_analysis *analysis,
                  const struct ct_analysed_event *analysed)
{
    double value = value_of(analysed);

    if (!isfinite(value))
        return;
    value = fmin(fmax(value, -DRAWN_MAX), DRAWN_MAX);

    const double share = (double)(analysed->start - CT_MIN(analysis->start, analysed->start)) /
                         ((double)(analysis->end - analysis->start) + 1);
    struct ct_trend_bin *bin =
        &trend->bins[CT_MIN((size_t)(share * CT_TREND_BINS), CT_TREND_BINS - 1)];

    bin->min = bin->count && bin->min < value ? bin->min : value;
    bin->max = bin->count && bin->max > value ? bin->max : value;
    bin->sum += value;
    bin->count++;
    bin->misses += analysed->is_miss;
    if (analysed->start >= bin->last_at) {
        bin->last = value;
        bin->last_at = analysed->start;
    }
    if (trend->series->type != CT_SERIES_COUNTER)
        add_to_histogram(trend, value, analysed->is_miss);
}
