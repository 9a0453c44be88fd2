/* Memory that belongs to a scene and goes with scene_free(). It is zeroed and aligned to a system page. */
#pragma once

#include "scene.h"

/* Backed at once: pages that all share the kernel's zero page would flatter any cache measurement. */
void *scene_allocate(struct scene *scene, uint64_t bytes, struct error *err);

/* Address space, which costs memory only where it is written. */
void *scene_reserve(struct scene *scene, uint64_t bytes, struct error *err);

void scene_release_storage(struct scene *scene);
