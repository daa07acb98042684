/** Reads the YAML config into typed records, and derives the JSON Schema and the reference from the same records. */
@NullMarked
package io.headrace.server.config;

import org.jspecify.annotations.NullMarked;
