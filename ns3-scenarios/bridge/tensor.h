#pragma once

#include "wire.pb.h"

#include <algorithm>
#include <type_traits>
#include <vector>

namespace slicecosim
{

template <typename Element>
Element* GetElements(wire::Tensor& tensor)
{
    return reinterpret_cast<Element*>(tensor.mutable_data()->data());
}

/// Sets the dtype and shape of an empty tensor, and returns its zeroed elements.
template <typename Element>
Element* AllocateTensor(wire::Tensor& tensor, const std::vector<uint64_t>& shape)
{
    static_assert(std::is_floating_point_v<Element> || std::is_same_v<Element, int8_t>);
    tensor.set_dtype(std::is_same_v<Element, float>    ? wire::Tensor::FLOAT32
                     : std::is_same_v<Element, double> ? wire::Tensor::FLOAT64
                                                       : wire::Tensor::INT8);
    size_t bytes = sizeof(Element);
    for (const uint64_t length : shape)
    {
        tensor.add_shape(length);
        bytes *= length;
    }
    tensor.mutable_data()->resize(bytes);
    return GetElements<Element>(tensor);
}

template <typename Element>
void FillTensor(wire::Tensor& tensor,
                const std::vector<uint64_t>& shape,
                const std::vector<Element>& elements)
{
    std::copy(elements.begin(), elements.end(), AllocateTensor<Element>(tensor, shape));
}

} // namespace slicecosim
