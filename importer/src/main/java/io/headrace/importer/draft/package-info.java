/** What a mapping works with: a stage's settings to read, and the steps and remarks that it produces. */
@NullMarked
package io.headrace.importer.draft;

import org.jspecify.annotations.NullMarked;
