/**
 * Field values, field paths, and the editing of a record's JSON in place. Objects here are reused from record to
 * record, so each is for one thread, and a span is valid only until its owner next changes.
 */
@NullMarked
package io.headrace.engine.value;

import org.jspecify.annotations.NullMarked;
