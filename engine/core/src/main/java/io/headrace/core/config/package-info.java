/** The config records of a flow, its stages and its targets, and the rules for how flows feed each other. */
@NullMarked
package io.headrace.core.config;

import org.jspecify.annotations.NullMarked;
