/** The {@code aggregate} stage: its windows, its groups and what it measures. */
@NullMarked
package io.headrace.plugins.stages.aggregate;

import org.jspecify.annotations.NullMarked;
