/**
 * Helpers that several plugins share. The kit uses only the plugin API, so a plugin could do the same without it.
 *
 * <p>Unlike the API, the kit may change between releases.
 */
@NullMarked
package io.headrace.kit;

import org.jspecify.annotations.NullMarked;
