/**
 * What a connector to a file server or an object store needs. The connector supplies its client's calls as
 * {@link io.headrace.kit.files.RemoteFiles} or an {@link io.headrace.kit.files.ObjectStore}, and gets a source and a
 * target from {@link io.headrace.kit.files.FileTransfers}.
 */
@NullMarked
package io.headrace.kit.files;

import org.jspecify.annotations.NullMarked;
