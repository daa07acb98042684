/** What writers of typed formats share: exact conversions and inferred shapes. */
@NullMarked
package io.headrace.kit.schema;

import org.jspecify.annotations.NullMarked;
