#include "bindings/c/handles.hpp"
#include "tamis/device.hpp"

namespace tamis::c {

const tamis_options& or_defaults(const tamis_options* options) {
  static const tamis_options defaults;
  return options != nullptr ? *options : defaults;
}

dynamic::In coordinates_of(const tamis_options& options) {
  if (options.coordinates.empty()) return {};
  return {options.coordinates.data(),
          dynamic::ValueType::float64,
          false,
          std::ssize(options.coordinates) / options.axes,
          options.axes,
          options.order};
}

dynamic::Side side_from(const char* name, tamis_side side, const tamis_options* options,
                        void* stream) {
  if (!is_gpu(name, side)) return Cpu{or_defaults(options).settings.threads};
  if (const auto why = why_no_gpu()) throw NoDeviceError(*why);
  return Gpu{stream_from(stream)};
}

}  // namespace tamis::c

using namespace tamis::c;

tamis_status tamis_options_create(tamis_options** options) {
  return create(options, [] { return std::make_unique<tamis_options>(); });
}

void tamis_options_destroy(tamis_options* options) { delete options; }

tamis_status tamis_options_set(tamis_options* options, const char* name, const char* value) {
  return guarded([&] {
    tamis::dynamic::AllSettings changed = given("options", options)->settings;
    changed.set(given("name", name), given("value", value));
    options->settings = std::move(changed);
  });
}

tamis_status tamis_options_set_coordinates(tamis_options* options, const double* coordinates,
                                           int64_t nodes, int64_t axes, tamis_order order) {
  return guarded([&] {
    require_not_null("options", options);
    require_array("coordinates", coordinates, nodes, axes);
    const tamis::Order checked_order = order_from(order);
    options->coordinates.assign(coordinates, coordinates + nodes * axes);
    options->axes = axes;
    options->order = checked_order;
  });
}

tamis_status tamis_options_set_progress(tamis_options* options, tamis_progress progress,
                                        void* context) {
  return guarded([&] {
    given("options", options)->progress = progress;
    options->context = context;
  });
}
