/**
 * The keyed state of a flow's stages: its stores, and its snapshots on disk.
 *
 * <p>May use RocksDB and the config. Knows nothing of the journal or of targets: the flow decides when a snapshot is taken, and
 * which one it starts from.
 */
@NullMarked
package io.headrace.core.state;

import org.jspecify.annotations.NullMarked;
