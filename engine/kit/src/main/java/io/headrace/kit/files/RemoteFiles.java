package io.headrace.kit.files;

import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Files on another system. Their paths have a slash between names. */
public interface RemoteFiles {
    /**
     * A file as the system described it.
     *
     * @param modified milliseconds since 1970
     * @param tag what changes whenever its bytes do, or empty if the system has no such thing
     */
    record RemoteFile(String path, long size, long modified, String tag) {
        /** To the second, since some answers have no more. */
        public boolean isSameAs(@Nullable RemoteFile other) {
            return other != null
                    && size == other.size
                    && modified / 1000 == other.modified / 1000
                    && tag.equals(other.tag);
        }

        public String name() {
            return path.substring(path.lastIndexOf('/') + 1);
        }
    }

    /** The files in a folder, whose path is empty or ends in a slash. */
    List<RemoteFile> list(String folder, boolean recursive) throws Exception;

    @Nullable
    RemoteFile find(String path) throws Exception;

    /**
     * Copies a file, and returns the attributes that its records get beside those of every file. A refusal that concerns
     * this file alone is an {@link AccessDeniedException}.
     */
    Map<String, String> download(RemoteFile file, OutputStream out) throws Exception;

    /** Where the system can see to it, one that has changed since is left alone. */
    void delete(RemoteFile file) throws Exception;

    /** The same, for giving it a path that is free. */
    void move(RemoteFile file, String to) throws Exception;

    /** The path of the folder that a setting names. */
    default String pathOf(String setting) {
        return prefix(setting);
    }

    String urlOf(String path);

    /** What the attribute {@code file} calls a path. */
    default String nameOf(String path) {
        return urlOf(path);
    }

    void close() throws Exception;

    static void requireNoUrl(String key, String setting) {
        if (setting.matches("(?s)\\w+://.*")) {
            throw new IllegalArgumentException(key + " is a URL. Give only the folder, like lake/orders.");
        }
    }

    /** A setting as the path of a folder. */
    static String folder(String text) {
        String path = text.replaceAll("/+", "/").replaceFirst("^(\\./)+", "").replaceFirst("^\\.$", "");
        return path.isEmpty() || path.endsWith("/") ? path : path + "/";
    }

    /** The same in an object store, whose keys do not start with a slash. */
    static String prefix(String text) {
        return folder(text).replaceFirst("^/", "");
    }
}
