/** What capture and the targets that keep tables share: names, column types, notices, and the comparison of a copy with its source. */
@NullMarked
package io.headrace.kit.table;

import org.jspecify.annotations.NullMarked;
