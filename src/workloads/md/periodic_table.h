/* The chemical elements, by atomic number. 0 stands for none. Masses are in g/mol. */
#pragma once

#include <stdbool.h>

enum { HEAVIEST_ELEMENT = 98 };

/* Empty for 0. */
const char *element_symbol(int number);

/* The standard atomic weight; NaN for 0. */
double element_weight(int number);

/* By the letters that a name starts with, the first of them a capital: Ni, NI or Ni2+. */
int element_with_name(const char *name);

/* The one whose standard atomic weight this is, as closely as sources agree on it. */
int element_with_mass(double mass);

/* Whether `written` is `mass`, as another source gives it or rounded to fewer digits. */
bool mass_agrees(double written, double mass);

/* Whether `written` agrees with the weight of any element. */
bool mass_is_of_an_element(double written);
