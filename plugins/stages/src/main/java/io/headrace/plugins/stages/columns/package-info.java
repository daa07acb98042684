/** Qlik's column expressions, whose values, operators and most functions are SQLite's. May use records and values. */
@NullMarked
package io.headrace.plugins.stages.columns;

import org.jspecify.annotations.NullMarked;
