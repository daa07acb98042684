/** The attribute names and rules that several sources share, and a writer of header maps. */
@NullMarked
package io.headrace.kit.record;

import org.jspecify.annotations.NullMarked;
