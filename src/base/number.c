#include "base/number.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBER_LENGTH = 400 }; /* the largest double, written without an exponent, fits */

const char *number_parse_real(const char *text, double *value)
{
    if (strchr(text, ','))
        return "has a comma. Write decimals with a point, and no thousands separators";

    for (const char *at = text; *at; at++)
        if ((unsigned char)*at > 127)
            return "has a special character, such as a no-break space or a long dash. Type it "
                   "again";

    /* strtod() alone would also take nan, inf and hexadecimal. */
    const size_t length = strlen(text);
    if (length == 0 || length > MAX_NUMBER_LENGTH || strspn(text, "0123456789+-.eEdD") != length)
        return "is not a finite number";
    char spelled[MAX_NUMBER_LENGTH + 1];
    memcpy(spelled, text, length + 1);
    char *exponent = strpbrk(spelled, "dD");
    if (exponent)
        *exponent = 'e';

    char *end;
    *value = strtod(spelled, &end);
    return *end == '\0' && isfinite(*value) ? NULL : "is not a finite number";
}

const char *number_parse_integer(const char *text, int64_t *value)
{
    double real;
    const char *problem = number_parse_real(text, &real);
    if (problem)
        return problem;
    if (real != floor(real))
        return "is not a whole number";
    if (fabs(real) >= 0x1p53)
        return "is too large";
    *value = (int64_t)real;
    return NULL;
}

const char *number_parse_duration(const char *text, double *seconds)
{
    if (!strchr(text, ':'))
        return number_parse_real(text, seconds) ? "is not a time. Write seconds or HH:MM:SS" : NULL;

    const bool has_days = strchr(text, '-');
    int fields = 0;
    *seconds = 0;
    for (const char *at = text;; at++) {
        const size_t digits = strspn(at, "0123456789");
        *seconds = *seconds * (has_days && fields == 1 ? 24 : 60) + strtod(at, NULL);
        at += digits;
        fields++;
        if (digits > 0 && *at == '\0' && (has_days ? fields == 4 : fields <= 3))
            return NULL;
        if (digits == 0 || *at != (has_days && fields == 1 ? '-' : ':'))
            return "is not a time. Write seconds, MM:SS, HH:MM:SS or DAYS-HH:MM:SS";
    }
}
