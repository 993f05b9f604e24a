#pragma once

#ifndef ROUNDS
#define ROUNDS 2
#endif

typedef float real;
