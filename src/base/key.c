#include "base/key.h"

#include "base/json.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

bool value_is_set(const struct value *value)
{
    return value->text || value->count > 0;
}

bool value_is(const struct value *value, const char *word)
{
    return value->text && strcmp(value->text, word) == 0;
}

/* A whole number need not be set as a real one too. */
static double number_at(const struct value *value, int at)
{
    return value->integer[at] != 0 ? (double)value->integer[at] : value->real[at];
}

bool value_equals(const struct value *a, const struct value *b)
{
    if (a->text || b->text)
        return b->text && value_is(a, b->text);
    bool equal = a->count == b->count;
    for (int at = 0; at < a->count; at++)
        equal = equal && number_at(a, at) == number_at(b, at);
    return equal;
}

struct value value_copy(const struct value *value)
{
    struct value copy = *value;
    copy.text = value->text ? text_copy(value->text) : NULL;
    return copy;
}

bool key_is_for_named_sections(const struct key *key)
{
    return strchr(key->name, '.') != strrchr(key->name, '.');
}

bool key_has_name(const struct key *key, const char *name)
{
    if (!key_is_for_named_sections(key))
        return strcmp(key->name, name) == 0;
    return strncmp(key->name, name, strcspn(key->name, ".") + 1) == 0 &&
           strcmp(strrchr(key->name, '.'), strrchr(name, '.')) == 0;
}

static void describe_numbers(const struct key *key, char **text)
{
    const char *noun = key->type == KEY_INTEGER ? "whole number" : "number";
    if (key->most > 0 && key->most == key->fewest)
        text_append(text, "%d %ss", key->most, noun);
    else if (key->most > 0)
        text_append(text, "%d to %d %ss", key->fewest, key->most, noun);
    else
        text_append(text, "a %s", noun);
    if (key->max < DBL_MAX)
        text_append(text, " from %.10g to %.10g", key->min, key->max);
    else if (key->min == DBL_MIN)
        text_append(text, " above 0");
    else if (key->min > -DBL_MAX)
        text_append(text, " of at least %.10g", key->min);
    if (key->wildcard)
        text_append(text, " or *");
}

char *key_describe(const struct key *key)
{
    char *text = NULL;
    for (const char *at = key->words; at && *at; at++)
        text_append(&text, "%s%c", *at == ' ' ? "," : "", *at);
    if (text && key->type != KEY_WORD)
        text_append(&text, ", or ");
    switch (key->type) {
    case KEY_WORD:
        break;
    case KEY_FLAG:
        text_append(&text, "yes, no");
        break;
    case KEY_INTEGER:
    case KEY_REAL:
        describe_numbers(key, &text);
        break;
    case KEY_DURATION:
        text_append(&text, "seconds or HH:MM:SS, not negative");
        break;
    case KEY_PATH:
        if (key->or_number)
            describe_numbers(key, &text);
        text_append(&text, "%sa path", key->or_number ? ", or " : "");
        break;
    case KEY_TEXT:
        text_append(&text, "a name");
        break;
    }
    return text;
}

static const char *parse_number(const struct key *key, const char *text, struct value *value)
{
    const int at = value->count++;
    const char *problem;
    if (key->wildcard && strcmp(text, "*") == 0)
        return NULL;
    if (key->type == KEY_INTEGER) {
        problem = number_parse_integer(text, &value->integer[at]);
        value->real[at] = (double)value->integer[at];
    } else if (key->type == KEY_DURATION) {
        problem = number_parse_duration(text, &value->real[at]);
    } else {
        problem = number_parse_real(text, &value->real[at]);
    }
    if (!problem && (value->real[at] < key->min || value->real[at] > key->max))
        return "is out of range";
    return problem;
}

/* 1,5 could be one real number or two, and 2,048 one integer or two. So could the 1,500 of
 * "1,500 800", where something else separates the numbers. */
static bool has_ambiguous_comma(const struct key *key, const char *text)
{
    for (const char *comma = text; (comma = strchr(comma, ',')); comma++)
        if (comma > text && isdigit((unsigned char)comma[-1]) && isdigit((unsigned char)comma[1]) &&
            (key->type == KEY_REAL || comma[1] == '0' ||
             (strspn(comma + 1, "0123456789") == 3 && strpbrk(text, " \txX"))))
            return true;
    return false;
}

static const char *parse_vector(const struct key *key, const char *text, struct value *value)
{
    if (has_ambiguous_comma(key, text))
        return "has an ambiguous comma. Write decimals with a point, and spaces between numbers";
    char *copy = text_copy(text), *rest = copy;
    const char *problem = NULL, *number;
    while (!problem && (number = strtok_r(rest, " \t,xX", &rest)))
        problem =
            value->count < key->most ? parse_number(key, number, value) : "has too many numbers";
    free(copy);
    return !problem && value->count < key->fewest ? "has too few numbers" : problem;
}

static const char *parse_flag(const char *text, struct value *value)
{
    value->count = 1;
    value->integer[0] = text_find_word("yes true on 1", text) != NULL;
    return value->integer[0] || text_find_word("no false off 0", text) ? NULL
                                                                       : "is not a choice here";
}

static const char *parse(const struct key *key, const char *text, struct value *value)
{
    if (!*text)
        return "has no value";
    const char *word = text_find_word(key->words, text);
    if (word) {
        value->text = text_format("%.*s", (int)strlen(text), word);
        return NULL;
    }
    if (key->or_number && !text[strspn(text, "0123456789+-.,eEdD")])
        return parse_number(key, text, value);
    switch (key->type) {
    case KEY_WORD:
        return "is not a choice here";
    case KEY_FLAG:
        return parse_flag(text, value);
    case KEY_PATH:
    case KEY_TEXT:
        value->text = text_copy(text);
        return json_takes_text(text) ? NULL : "is not UTF-8 text";
    default:
        if (key->words && isalpha((unsigned char)*text))
            return "is not a choice here";
        return key->most > 0 ? parse_vector(key, text, value) : parse_number(key, text, value);
    }
}

static char *resolve_path(const char *text, const char *folder, struct value *value)
{
    char *problem;
    free(value->text);
    value->text = path_resolve(text, folder, &problem);
    if (problem)
        text_append(&problem, ".");
    else if (!json_takes_text(value->text))
        problem = text_copy("leads through a folder whose name is not UTF-8. Rename that.");
    return problem;
}

char *key_parse(const struct key *key, const char *text, const char *folder, struct value *value)
{
    *value = (struct value){0};
    const char *problem = parse(key, text, value);
    if (!problem)
        return key->type == KEY_PATH && value->text && !text_find_word(key->words, text)
                   ? resolve_path(text, folder, value)
                   : NULL;
    char *allowed = key_describe(key);
    char *message = text_format("%s. It takes: %s.", problem, allowed);
    free(allowed);
    return message;
}

static json_t *number_to_json(const struct key *key, const struct value *value, int at)
{
    if (key->wildcard && value->integer[at] == 0)
        return json_checked(json_string("*"));
    return json_checked(key->type == KEY_INTEGER ? json_integer(value->integer[at])
                                                 : json_real(value->real[at]));
}

json_t *key_to_json(const struct key *key, const struct value *value)
{
    if (!value_is_set(value))
        return json_null();
    if (value->text)
        return json_checked(json_string(value->text));
    if (key->type == KEY_FLAG)
        return json_boolean(value->integer[0]);
    if (key->most == 0)
        return number_to_json(key, value, 0);
    json_t *vector = json_checked(json_array());
    for (int at = 0; at < value->count; at++)
        json_push(vector, number_to_json(key, value, at));
    return vector;
}

struct value key_from_json(const struct key *key, const json_t *json)
{
    struct value value = {.text = json_is_string(json) ? text_copy(json_string_value(json)) : NULL};
    if (json_is_boolean(json))
        value.integer[value.count++] = json_is_true(json);
    for (int at = 0; at < (key->most > 0 ? key->most : 1); at++) {
        const json_t *number = json_is_array(json) ? json_array_get(json, (size_t)at) : json;
        if (!json_is_number(number))
            break;
        value.integer[value.count] = json_integer_value(number);
        value.real[value.count++] = json_number_value(number);
    }
    return value;
}

bool key_means_the_same(const struct key *key, const char *a, const char *b)
{
    if (!a || !b || strcmp(a, b) == 0)
        return !a == !b;
    struct value first = {0}, second = {0};
    const bool same =
        !parse(key, a, &first) && !parse(key, b, &second) && value_equals(&first, &second);
    free(first.text);
    free(second.text);
    return same;
}
