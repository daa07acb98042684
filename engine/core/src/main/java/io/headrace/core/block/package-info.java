/**
 * The journal's byte formats. A <em>commit</em> is what is stored whole or not at all, such as one request. A
 * <em>block</em> is what is checksummed and appended: several small commits, or one fragment of a large one.
 */
@NullMarked
package io.headrace.core.block;

import org.jspecify.annotations.NullMarked;
