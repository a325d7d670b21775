#include "workloads/md/periodic_table.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Old and new weights differ by less. Nickel and cobalt differ by 0.4%. */
static const double SPREAD_OF_SOURCES = 0.0025;

/* An element with no stable isotope has the mass number of its longest-lived one. */
static const struct {
    const char *symbol;
    double weight;
} ELEMENTS[HEAVIEST_ELEMENT + 1] = {
    {"", 0},        {"H", 1.008},   {"He", 4.0026}, {"Li", 6.94},   {"Be", 9.0122}, {"B", 10.81},
    {"C", 12.011},  {"N", 14.007},  {"O", 15.999},  {"F", 18.998},  {"Ne", 20.180}, {"Na", 22.990},
    {"Mg", 24.305}, {"Al", 26.982}, {"Si", 28.085}, {"P", 30.974},  {"S", 32.06},   {"Cl", 35.45},
    {"Ar", 39.948}, {"K", 39.098},  {"Ca", 40.078}, {"Sc", 44.956}, {"Ti", 47.867}, {"V", 50.942},
    {"Cr", 51.996}, {"Mn", 54.938}, {"Fe", 55.845}, {"Co", 58.933}, {"Ni", 58.693}, {"Cu", 63.546},
    {"Zn", 65.38},  {"Ga", 69.723}, {"Ge", 72.630}, {"As", 74.922}, {"Se", 78.971}, {"Br", 79.904},
    {"Kr", 83.798}, {"Rb", 85.468}, {"Sr", 87.62},  {"Y", 88.906},  {"Zr", 91.224}, {"Nb", 92.906},
    {"Mo", 95.95},  {"Tc", 98},     {"Ru", 101.07}, {"Rh", 102.91}, {"Pd", 106.42}, {"Ag", 107.87},
    {"Cd", 112.41}, {"In", 114.82}, {"Sn", 118.71}, {"Sb", 121.76}, {"Te", 127.60}, {"I", 126.90},
    {"Xe", 131.29}, {"Cs", 132.91}, {"Ba", 137.33}, {"La", 138.91}, {"Ce", 140.12}, {"Pr", 140.91},
    {"Nd", 144.24}, {"Pm", 145},    {"Sm", 150.36}, {"Eu", 151.96}, {"Gd", 157.25}, {"Tb", 158.93},
    {"Dy", 162.50}, {"Ho", 164.93}, {"Er", 167.26}, {"Tm", 168.93}, {"Yb", 173.05}, {"Lu", 174.97},
    {"Hf", 178.49}, {"Ta", 180.95}, {"W", 183.84},  {"Re", 186.21}, {"Os", 190.23}, {"Ir", 192.22},
    {"Pt", 195.08}, {"Au", 196.97}, {"Hg", 200.59}, {"Tl", 204.38}, {"Pb", 207.2},  {"Bi", 208.98},
    {"Po", 209},    {"At", 210},    {"Rn", 222},    {"Fr", 223},    {"Ra", 226},    {"Ac", 227},
    {"Th", 232.04}, {"Pa", 231.04}, {"U", 238.03},  {"Np", 237},    {"Pu", 244},    {"Am", 243},
    {"Cm", 247},    {"Bk", 247},    {"Cf", 251}};

const char *element_symbol(int number)
{
    return ELEMENTS[number].symbol;
}

double element_weight(int number)
{
    return number > 0 ? ELEMENTS[number].weight : NAN;
}

int element_with_name(const char *name)
{
    size_t letters = 0;
    while (isalpha((unsigned char)name[letters]))
        letters++;
    for (int number = 1; number <= HEAVIEST_ELEMENT && isupper((unsigned char)*name); number++)
        if (strlen(ELEMENTS[number].symbol) == letters &&
            strncasecmp(ELEMENTS[number].symbol, name, letters) == 0)
            return number;
    return 0;
}

int element_with_mass(double mass)
{
    int nearest = 0;
    for (int number = 1; number <= HEAVIEST_ELEMENT; number++)
        if (fabs(ELEMENTS[number].weight - mass) < fabs(ELEMENTS[nearest].weight - mass))
            nearest = number;
    return fabs(ELEMENTS[nearest].weight - mass) <= SPREAD_OF_SOURCES * mass ? nearest : 0;
}

bool mass_agrees(double written, double mass)
{
    bool agrees = fabs(written - mass) <= SPREAD_OF_SOURCES * mass;
    for (int digits = 1; digits <= 3; digits++) {
        char rounded[32];
        snprintf(rounded, sizeof rounded, "%.*g", digits, mass);
        agrees = agrees || strtod(rounded, NULL) == written;
    }
    return agrees;
}

bool mass_is_of_an_element(double written)
{
    for (int number = 1; number <= HEAVIEST_ELEMENT; number++)
        if (mass_agrees(written, ELEMENTS[number].weight))
            return true;
    return false;
}
