/**
 * The expression language: StreamSets' operators, coercions and functions. An expression can call the functions in
 * {@code Library} and nothing else.
 */
@NullMarked
package io.headrace.kit.expression;

import org.jspecify.annotations.NullMarked;
