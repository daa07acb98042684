/** Parses the values of config records, and holds the setting types that several plugins use. */
@NullMarked
package io.headrace.kit.config;

import org.jspecify.annotations.NullMarked;
