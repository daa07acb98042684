/** What writers of typed formats share: a cursor over a record's values, exact conversions, and inferred shapes. */
@NullMarked
package io.headrace.kit.schema;

import org.jspecify.annotations.NullMarked;
