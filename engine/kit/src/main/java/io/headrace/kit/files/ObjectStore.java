package io.headrace.kit.files;

import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A store in which an object is uploaded unseen, and then shown by a step that works only once. Safe for any thread. */
public interface ObjectStore extends RemoteFiles {
    /**
     * A piece of a file.
     *
     * @param number from 1
     * @param bytes opens it afresh, for each try
     */
    @SuppressWarnings("ArrayRecordComponent") // It is only passed on, never compared.
    record UploadPart(int number, long length, byte[] md5, Supplier<InputStream> bytes) {}

    /** Returns a name for an upload. */
    String begin(String key) throws Exception;

    /** Returns what {@link #publish} must know of the part. */
    String upload(String key, String upload, UploadPart part) throws Exception;

    /** Makes the object. It returns false if the store no longer has the parts, as after an earlier call. */
    boolean publish(String key, String upload, List<String> parts) throws Exception;

    /** Throws an {@link IllegalArgumentException} for a setting that would not mean in a store what it seems to. */
    static void requirePrefix(String key, String setting) {
        RemoteFiles.requireNoUrl(key, setting);
        String prefix = "/" + RemoteFiles.prefix(setting);
        if (prefix.contains("/./") || prefix.contains("/../")) {
            throw new IllegalArgumentException(key + " has a . or .. in it. Write it like lake/orders.");
        }
    }

    /** The directory relative to the prefix, or null if it is not below it. */
    static @Nullable String inside(String prefix, String directory) {
        ArrayDeque<String> names = new ArrayDeque<>();
        for (String name : ((directory.startsWith("/") ? "" : prefix) + directory).split("/", -1)) {
            if (name.equals("..")) {
                if (names.pollLast() == null) {
                    return null;
                }
            } else if (!name.isEmpty() && !name.equals(".")) {
                names.add(name);
            }
        }
        String path = RemoteFiles.folder(String.join("/", names));
        return path.startsWith(prefix) ? path.substring(prefix.length()) : null;
    }
}
