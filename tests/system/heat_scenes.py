"""What the tests of heat in several materials share."""

import pytest

BLOCK = {"method": "steady", "cells": "20 20 20", "spacing": 0.1, "conductivity": 1, "boundary": 0}
METHODS = ["explicit", "implicit", "steady"]


def mostly_long(values, quick):
    return [
        pytest.param(value, marks=() if value in quick else pytest.mark.long) for value in values
    ]
