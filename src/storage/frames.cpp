#include "storage/frames.hpp"

#include <algorithm>

#include "arrays/stored_name.hpp"
#include "arrays/text_lines.hpp"
#include "model/axes.hpp"
#include "model/drives/drive.hpp"

namespace rotorgas::storage {
namespace {

struct VectorField {
  const char* name;
  Vec3 Body::*member;
  bool needs_axis;
  const char* description;
};

constexpr std::array vector_fields{
    VectorField{"position", &Body::position, false, "Centre of mass, inside the box"},
    VectorField{"velocity", &Body::velocity, false, "Velocity of the centre of mass"},
    VectorField{"angular_velocity", &Body::angular_velocity, false,
                "Angular velocity, in the world frame"},
    VectorField{"axis", &Body::axis, true, "Unit vector from the second end to the first"},
    VectorField{"roll_axis", &Body::roll_axis, true,
                "Unit vector across the rod, which turns with the body"}};

const std::string box_path = "box/size";
const std::string slide_path = "box/slide";
const std::string stage_path = "box/stage";
const std::string trajectory = "particles/trajectory/";

std::string folder_of(const Species& species) {
  return "bodies/" + stored_name(species.name) + "/";
}

std::size_t end_count(const Physics& physics) {
  std::size_t count = 0;
  for (const Species& species : physics.species) count += species.count * species.ends();
  return count;
}

bool has_images(const Physics& physics) {
  return std::ranges::count(physics.box.periodic, true) > 0;
}

/// Adds a row of `width` zeros for each of `count` bodies, and returns where they are.
template <class T>
T* add_row(NamedArrays& frame, const std::string& path, std::size_t count, const char* description,
           std::size_t width = 3) {
  frame.put(path, std::vector<T>(width * count), {1, count, width}, description);
  return std::get<std::vector<T>>(frame.arrays.at(path).values).data();
}

/// One species' vectors in a frame; all zero if the frame lacks them.
struct Vectors {
  const double* values = nullptr;

  Vectors(const NamedArrays& frame, const std::string& path) {
    if (frame.arrays.contains(path)) values = frame.at(path).as<double>().data();
  }
  Vec3 operator[](std::size_t body) const {
    if (values == nullptr) return {};
    return {values[3 * body], values[3 * body + 1], values[3 * body + 2]};
  }
};

/// One row of H5MD: the position of every end, or its velocity.
Array end_vectors(const Physics& physics, const NamedArrays& frame, bool velocities) {
  std::vector<float> values(3 * end_count(physics));
  auto next = values.begin();
  for (const Species& species : physics.species) {
    const std::string folder = folder_of(species);
    const Vectors centres(frame, folder + (velocities ? "velocity" : "position"));
    const Vectors axes(frame, folder + "axis");
    const Vectors spins(frame, folder + "angular_velocity");
    const Vectors rolls(frame, folder + "roll_axis");
    const std::vector<Site>& sites = species.sites();
    for (std::size_t body = 0; body < species.count; ++body) {
      Axes own = Axes::of(axes[body], rolls[body]);
      if (velocities) {
        own = {cross(spins[body], own.x), cross(spins[body], own.y), cross(spins[body], own.z)};
      }
      for (const Site& site : sites) {
        const Vec3 value = centres[body] + own.to_world(site.position * species.scale(body));
        for (std::size_t k = 0; k < 3; ++k) *next++ = static_cast<float>(value[k]);
      }
    }
  }
  return {std::move(values),
          {1, end_count(physics), 3},
          velocities ? "Velocity of the centre of each sphere or rotor end"
                     : "Centre of each sphere or rotor end. A rotor is kept whole, so an end may "
                       "lie outside a periodic box"};
}

Array end_images(const Physics& physics, const NamedArrays& frame) {
  std::vector<std::int64_t> values(3 * end_count(physics));
  auto next = values.begin();
  const double time = frame.at("bodies/time").as<double>().at(0);
  for (const Species& species : physics.species) {
    const auto& images = frame.at(folder_of(species) + "image").as<std::int64_t>();
    for (auto image = images.begin(); image != images.end(); image += 3) {
      std::array own{image[0], image[1], image[2]};
      if (!frame.arrays.contains(box_path)) own = leaning_image(physics.box, own, time);
      for (int end = 0; end < species.ends(); ++end) next = std::ranges::copy(own, next).out;
    }
  }
  return {std::move(values), {1, end_count(physics), 3}, "Periodic image of each end's body"};
}

/// Adds a dataset of one value for each end.
template <class T, class Value>
void add_per_end(const Physics& physics, FileWriter& file, const std::string& name,
                 const std::string& description, Value value) {
  std::vector<T> values;
  values.reserve(end_count(physics));
  for (std::size_t index = 0; index < physics.species.size(); ++index) {
    const Species& species = physics.species[index];
    for (std::size_t end = 0; end < species.count * species.ends(); ++end) {
      const Site& site = species.site(static_cast<int>(end % species.ends()));
      values.push_back(static_cast<T>(value(index, site, species.scale(end / species.ends()))));
    }
  }
  file.add(trajectory + name, {std::move(values), {end_count(physics)}, description});
}

}  // namespace

Array species_list(const Physics& physics) {
  std::vector<std::string> names;
  names.reserve(physics.species.size());
  for (const Species& species : physics.species) names.push_back(stored_name(species.name));
  return {joined_lines(names), {}, "The species as paths name them, one on each line, in order"};
}

NamedArrays scale_arrays(const Physics& physics) {
  NamedArrays arrays;
  for (const Species& species : physics.species) {
    if (!species.sizes) continue;
    arrays.put(folder_of(species) + "scale", species.sizes->scales, {},
               "Each body is the species' shape times this");
  }
  return arrays;
}

NamedArrays capture_frame(const Physics& physics, double time, const BodySource& gas,
                          const StageStart* stage, std::optional<double> labelled) {
  struct Targets {
    std::size_t first_body;
    std::int64_t* images;
    std::array<double*, vector_fields.size()> vectors{};
    double* orientations = nullptr;
    double* paths = nullptr;
  };
  NamedArrays frame;
  frame.put<double>("bodies/time", {labelled.value_or(time)}, {1}, "Time of each frame");
  const bool has_box = stage != nullptr || physics.box.resizes();
  const bool slides = physics.box.sheared() && !has_box;
  const Vec3 corner = stage != nullptr ? stage->corner : Vec3{};
  if (has_box) {
    const Vec3 size = gas.box_state().value_or(BoxState{physics.box.size}).size;
    frame.put<double>(box_path, {size.x, size.y, size.z}, {1, 3},
                      "The size of the box in each frame");
    frame.put<double>("box/corner", {corner.x, corner.y, corner.z}, {1, 3},
                      "Its low corner, which moves if a vibrating wall stops or starts off centre");
    frame.put<double>(slide_path, {physics.box.sheared() ? physics.box.slide(time) : 0}, {1},
                      "How far along x the image one box up in y lies");
  }
  if (stage != nullptr) {
    frame.put(stage_path, stage->numbers(), {1, StageStart::number_count}, stage_start_description);
  }
  std::vector<Targets> targets;
  for (const Species& species : physics.species) {
    const std::string folder = folder_of(species);
    Targets target{
        physics.first_body(targets.size()),
        add_row<std::int64_t>(frame, folder + "image", species.count,
                              slides ? "Periodic image, which slides: see unwrapped_position"
                                     : "Periodic image: position + image * size is unwrapped")};
    if (slides) {
      target.paths =
          add_row<double>(frame, folder + "unwrapped_position", species.count,
                          "Centre of mass, on its continuous path through the sliding images");
    }
    for (std::size_t f = 0; f < vector_fields.size(); ++f) {
      const VectorField& field = vector_fields[f];
      if (field.needs_axis && !species.has_axis()) continue;
      target.vectors[f] =
          add_row<double>(frame, folder + field.name, species.count, field.description);
    }
    if (species.has_frame()) {
      target.orientations =
          add_row<double>(frame, folder + "orientation", species.count,
                          "Quaternion w, x, y, z, from the species' frame to the world", 4);
    }
    targets.push_back(target);
  }
  gas.visit([&](std::span<const Body> bodies) {
    for (Body body : bodies) {
      if (stage != nullptr) {
        body.position += corner;
        body.image = leaning_image(physics.box, body.image, time);
      }
      const Targets& target = targets[body.species];
      const std::size_t place = 3 * (body.id - target.first_body);
      std::ranges::copy(body.image, target.images + place);
      if (target.orientations != nullptr) {
        std::ranges::copy(orientation_of(physics.species[body.species], body),
                          target.orientations + place / 3 * 4);
      }
      if (target.paths != nullptr) {
        const Vec3 path = physics.box.unwrapped(body.position, body.image, time);
        for (std::size_t k = 0; k < 3; ++k) target.paths[place + k] = path[k];
      }
      for (std::size_t f = 0; f < vector_fields.size(); ++f) {
        if (target.vectors[f] == nullptr) continue;
        const Vec3& value = body.*vector_fields[f].member;
        for (std::size_t k = 0; k < 3; ++k) target.vectors[f][place + k] = value[k];
      }
    }
  });
  return frame;
}

void store_frame(const Physics& physics, std::int64_t step, NamedArrays frame,
                 const std::function<void(const std::string&, const Array&)>& take) {
  const auto drop = [&](std::string_view name) {
    std::erase_if(frame.arrays, [&](const auto& entry) { return entry.first.ends_with(name); });
  };
  for (const auto& [path, array] : frame.arrays) take(path, array);
  drop("/orientation");
  if (std::ranges::none_of(physics.species, &Species::is_top)) drop("/roll_axis");
  take(trajectory + "position/value", end_vectors(physics, frame, false));
  drop("/position");
  take(trajectory + "velocity/value", end_vectors(physics, frame, true));
  drop("velocity");
  if (has_images(physics)) take(trajectory + "image/value", end_images(physics, frame));

  Vec3 size = physics.box.size;
  double slide =
      physics.box.sheared() ? physics.box.slide(frame.at("bodies/time").as<double>().at(0)) : 0;
  if (frame.arrays.contains(box_path)) {
    size = Vectors(frame, box_path)[0];
    slide = frame.value<double>(slide_path);
  }
  take(trajectory + "box/edges/value",
       {std::vector{size.x, 0.0, 0.0, slide, size.y, 0.0, 0.0, 0.0, size.z},
        {1, 3, 3},
        "The three edges of the box"});
  take(trajectory + "position/step", {std::vector{step}, {1}, "Number of each frame"});
  take(trajectory + "position/time", frame.at("bodies/time"));
}

void add_h5md_topology(const Physics& physics, FileWriter& file) {
  const auto& all = physics.species;
  add_per_end<std::int64_t>(physics, file, "species",
                            "Species of each end: a line of /parameters/species, counted from 0",
                            [](std::size_t species, const Site&, double) { return species; });
  add_per_end<double>(physics, file, "mass", "Mass of each sphere or rotor end",
                      [&](std::size_t species, const Site& site, double scale) {
                        return site.mass * all[species].mass_factor(scale);
                      });
  add_per_end<double>(
      physics, file, "radius", "Radius of each sphere or rotor end",
      [](std::size_t, const Site& site, double scale) { return site.radius * scale; });
  file.add(scale_arrays(physics));
  std::vector<std::int64_t> bonds;
  bonds.reserve(2 * (end_count(physics) - physics.body_count()));
  std::int64_t end = 0;
  for (const Species& species : all) {
    for (std::size_t k = 0; k < species.count; ++k, end += species.ends()) {
      for (const auto [first, second] : species.shape->bonds)
        bonds.insert(bonds.end(), {end + first, end + second});
    }
  }
  const std::size_t count = bonds.size() / 2;
  file.add("connectivity/bonds",
           {std::move(bonds), {count, 2}, "The pairs of particles that bonds join"});
}

void annotate_h5md(const Box& box, FileWriter& file) {
  const bool has_frames = file.contains(trajectory + "position/value");
  FixedText boundary;
  for (const bool wraps : box.periodic) boundary.strings.emplace_back(wraps ? "periodic" : "none");
  Annotations& notes = file.annotations();
  using Version = std::vector<std::int64_t>;
  notes.attributes.insert(
      notes.attributes.end(),
      {{"h5md", "version", Version{1, 1}},
       {"h5md/author", "name", FixedText{{"unknown"}}},
       {"h5md/creator", "name", FixedText{{"rotorgas"}}},
       {"h5md/creator", "version", FixedText{{ROTORGAS_VERSION}}},
       {"h5md", "unit_labels",
        std::string("The unit labels are nominal: every number is in the units of the config")},
       {trajectory + "box", "dimension", std::int64_t{3}},
       {trajectory + "box", "boundary", boundary},
       {"connectivity/bonds", "particles_group", Reference{"particles/trajectory"}}});
  // H5MD has only boxes. A round container is inscribed in this one.
  if (box.round()) {
    const char* const name = box.flat() ? "circle" : box.curves(2) ? "sphere" : "cylinder";
    notes.attributes.push_back({trajectory + "box", "container", FixedText{{name}}});
  }
  if (!has_frames) return;

  // MDAnalysis needs labels that it knows, and leaves numbers with these as they are.
  for (const auto& [path, unit] : {std::pair{"position/value", "Angstrom"},
                                   {"box/edges/value", "Angstrom"},
                                   {"velocity/value", "Angstrom ps-1"},
                                   {"position/time", "ps"}}) {
    notes.attributes.push_back({trajectory + path, "unit", std::string(unit)});
  }
  for (const char* const element : {"velocity", "image", "box/edges"}) {
    const std::string group = trajectory + element;
    if (!file.contains(group + "/value")) continue;
    notes.links.push_back({group + "/step", trajectory + "position/step"});
    notes.links.push_back({group + "/time", trajectory + "position/time"});
  }
}

std::vector<Body> load_frame(const ArraySource& file, const std::vector<std::string>& species,
                             std::size_t frame, const std::string& group) {
  std::vector<Body> bodies;
  for (std::uint32_t index = 0; index < species.size(); ++index) {
    const std::string folder = group + "bodies/" + species[index] + "/";
    const Array images = file.read_rows(folder + "image", frame, 1);
    const std::size_t first = bodies.size();
    for (std::size_t k = 0; k + 2 < images.as<std::int64_t>().size(); k += 3) {
      const std::int64_t* const image = &images.as<std::int64_t>()[k];
      bodies.push_back({.image = {image[0], image[1], image[2]},
                        .id = static_cast<std::uint32_t>(bodies.size()),
                        .species = index});
    }
    if (const std::string path = "bodies/" + species[index] + "/scale"; file.contains(path)) {
      const NamedArrays whole{{{path, file.read(path)}}};
      std::size_t k = first;
      for (const double scale : whole.get<double>(path, bodies.size() - first))
        bodies[k++].scale = scale;
    }
    for (const VectorField& field : vector_fields) {
      if (field.needs_axis && !file.contains(folder + "axis")) continue;
      NamedArrays row{{{field.name, file.read_rows(folder + field.name, frame, 1)}}};
      row.get<double>(field.name, 3 * (bodies.size() - first));
      const Vectors vectors(row, field.name);
      for (std::size_t k = first; k < bodies.size(); ++k)
        bodies[k].*field.member = vectors[k - first];
    }
  }
  return bodies;
}

bool has_frame_boxes(const ArraySource& file) { return file.contains(box_path); }

FrameGas gas_of_frame(const Config& config, const ArraySource& file, std::size_t frame) {
  const double time = file.read_rows("bodies/time", frame, 1).as<double>().at(0);
  FrameGas gas{config.physics};
  double begun = 0;
  if (!config.stages.empty()) {
    const StageStart start = StageStart::from(file.read_rows(stage_path, frame, 1).as<double>());
    if (start.number >= config.stages.size()) throw InputError("a frame's stage is damaged");
    gas = {stage_config(config, start, 1).physics, start.corner};
    begun = start.time;
  }
  gas.physics.box.compression.reset();
  gas.physics = advanced(std::move(gas.physics), time - begun);
  if (!has_frame_boxes(file)) return gas;
  const NamedArrays row{{{box_path, file.read_rows(box_path, frame, 1)}}};
  row.get<double>(box_path, 3);
  gas.physics.box.size = Vectors(row, box_path)[0];
  if (gas.physics.box.sheared()) {
    gas.physics.box.shear_offset = file.read_rows(slide_path, frame, 1).as<double>().at(0);
  }
  return gas;
}

}  // namespace rotorgas::storage
