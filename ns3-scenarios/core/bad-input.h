#pragma once

#include <stdexcept>

namespace slicecosim
{

/// The user's settings are invalid. The message names the key and the cause.
class BadInput : public std::runtime_error
{
  public:
    using std::runtime_error::runtime_error;
};

} // namespace slicecosim
