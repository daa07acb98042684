/** Stages that add what a file of reference data says about a field. They never use the network. */
@NullMarked
package io.headrace.plugins.enrich;

import org.jspecify.annotations.NullMarked;
