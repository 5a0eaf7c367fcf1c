#include "formats/chrome/double_times.h"

#include "base/compiler.h"

/* It takes a whole number as it is, and multiplies any other in floating point. */
static uint64_t as_read(uint64_t ns)
{
    const uint64_t whole = ns / 1000;
    const double micros = (double)whole + (double)(ns % 1000) / 1000;
    const uint64_t truncated = (uint64_t)micros;

    if ((double)truncated == micros)
        return truncated * 1000;

    /* Volatile, so that the product is rounded by itself and is not fused with the subtraction. */
    const volatile double product = micros * 1000;
    const uint64_t below = (uint64_t)product;

    return below + (product - (double)below >= 0.5);
}

uint64_t ct_next_time_exact_as_double(uint64_t ns)
{
    const uint64_t next_microsecond = CT_ROUND_UP(ns, 1000); /* which is always exact */
    const uint64_t step = CT_MAX(ns >> 54, 1);               /* under half of a double's spacing */

    for (uint64_t tried = ns; tried < next_microsecond; tried += step) {
        const uint64_t read = as_read(tried);

        if (read >= ns && as_read(read) == read)
            return read;
    }
    return next_microsecond;
}
