#pragma once

#define LOCUM_API __attribute__((visibility("default")))
