#include "base/uuid.hpp"

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

namespace gpusweep {

std::string random_uuid() {
  return boost::uuids::to_string(boost::uuids::random_generator()());
}

std::string uuid_of(std::string_view content) {
  const boost::uuids::name_generator_sha1 generator{boost::uuids::uuid{}};
  return boost::uuids::to_string(generator(content.data(), content.size()));
}

}  // namespace gpusweep
