#pragma once

#include "models/launch/job_recipe.h"

#include <QDir>

#include <nlohmann/json_fwd.hpp>

namespace rackglass {

/// Reads a recipe's field "job" on top of what it has inherited. It throws on what it dislikes, naming the field.
void readJob(const nlohmann::ordered_json& json, const QDir& folder, JobRecipe& job);

} // namespace rackglass
