#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "core/base/memory.h"

namespace influence {

// A read-only view of flat bytes that keeps their storage alive. Copies share the storage.
template <class T>
class Frozen {
 public:
  Frozen() = default;

  // Takes the vector's memory over, without copying it.
  Frozen(Vec<T>&& values) : size_(values.size()) {
    const auto owner = std::make_shared<const Vec<T>>(std::move(values));
    data_ = {owner, owner->data()};
  }

  Frozen(std::shared_ptr<const T> data, size_t size) : data_(std::move(data)), size_(size) {}

  // The same bytes as another type, for which they must be aligned.
  template <class Other>
  explicit Frozen(const Frozen<Other>& other)
      : data_(std::reinterpret_pointer_cast<const T>(other.data_)), size_(other.size_ * sizeof(Other) / sizeof(T)) {}

  Frozen(const Frozen&) = default;
  Frozen(Frozen&& other) noexcept : data_(std::move(other.data_)), size_(std::exchange(other.size_, 0)) {}
  Frozen& operator=(Frozen other) noexcept {
    data_.swap(other.data_);
    size_ = other.size_;
    return *this;
  }

  const T* data() const { return data_.get(); }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  const T& back() const { return (*this)[size_ - 1]; }
  // Through a span, whose bounds the sanitized build checks.
  const T& operator[](size_t index) const { return Span<T>(data(), size_)[index]; }

  bool operator==(const Frozen& other) const { return std::ranges::equal(*this, other); }

 private:
  template <class>
  friend class Frozen;
  static_assert(std::is_trivially_copyable_v<T>);

  std::shared_ptr<const T> data_;
  size_t size_ = 0;
};

}  // namespace influence
