// Animates a skeleton and skins a mesh with it.
// Packages: libglm-dev
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <vector>

#include "inputs.h"

namespace {

struct Vertex {
  glm::vec3 position;
  glm::vec3 normal;
  glm::uvec2 bones;
  float blend;
};

glm::vec3 random_vector() { return {random_unit(), random_unit(), random_unit()}; }

}  // namespace

int main() {
  constexpr unsigned kBones = 256;
  std::vector<glm::quat> poses;
  for (unsigned i = 0; i <= kBones; i++) poses.emplace_back(random_vector());
  std::vector<Vertex> mesh(2000);
  for (Vertex& vertex : mesh) {
    vertex = {random_vector(),
              random_vector(),
              {next_random() % kBones, next_random() % kBones},
              random_unit()};
  }
  std::vector<glm::mat4> bones(kBones);
  std::vector<glm::vec3> skinned(2 * mesh.size());
  for (int frame = 0; frame < 1600; frame++) {
    for (unsigned i = 0; i < kBones; i++) {
      const glm::quat pose = glm::normalize(glm::lerp(poses[i], poses[i + 1], frame / 1600.0F));
      const glm::mat4 parent = i == 0 ? glm::mat4(1) : bones[i / 2];
      bones[i] = glm::translate(parent * glm::inverse(glm::mat4_cast(pose)), glm::vec3(0, 1, 0));
    }
    for (std::size_t i = 0; i < mesh.size(); i++) {
      const Vertex& vertex = mesh[i];
      const glm::mat4 skin =
          (bones[vertex.bones.x] * vertex.blend) + (bones[vertex.bones.y] * (1 - vertex.blend));
      skinned[2 * i] = skin * glm::vec4(vertex.position, 1);
      skinned[(2 * i) + 1] = glm::normalize(glm::mat3(skin) * vertex.normal);
    }
    add_to_checksum(skinned.data(), sizeof(glm::vec3) * skinned.size());
  }
  return print_checksum();
}
