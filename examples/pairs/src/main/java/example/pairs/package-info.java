/** A format and a stage, as a plugin outside Headrace would write them. */
@NullMarked
package example.pairs;

import org.jspecify.annotations.NullMarked;
