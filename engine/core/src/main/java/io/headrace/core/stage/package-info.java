/** Takes a record through the stages of a flow, for delivery, a preview or a replay. */
@NullMarked
package io.headrace.core.stage;

import org.jspecify.annotations.NullMarked;
