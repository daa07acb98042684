package io.headrace.plugins.ftp;

import static java.util.Objects.requireNonNullElse;

import io.headrace.kit.files.RemoteFiles;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.remote.ServerUrl;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the servers that have real folders share. */
abstract class FileServer implements RemoteFiles {
    /** A link can lead back up. */
    private static final int MAX_DEPTH = 64;

    private final ServerUrl url;

    FileServer(ServerUrl url) {
        this.url = url;
    }

    static void check(ServerUrl url, String... schemes) {
        url.requireScheme("url", schemes);
        if (url.uri().getPath().length() > 1) {
            throw new IllegalArgumentException("url names the server alone. Put the folder in path.");
        }
    }

    /** The folder that a login starts in. */
    abstract String home();

    /** A folder's files and, with a slash after their paths, its folders. Null if it is missing or may not be listed. */
    abstract @Nullable List<RemoteFile> entries(String folder) throws Exception;

    /** Makes a folder unless it is there. */
    abstract void makeFolder(String path) throws Exception;

    abstract void rename(String from, String to) throws Exception;

    @Override
    public final String pathOf(String setting) {
        return RemoteFiles.folder(Path.of(home())
                .resolve(setting.replaceFirst("^~(/+|$)", ""))
                .normalize()
                .toString());
    }

    @Override
    public final List<RemoteFile> list(String folder, boolean recursive) throws Exception {
        List<RemoteFile> top = entries(folder);
        if (top == null) {
            throw new Remote.Trouble("the folder " + folder + " does not exist, or may not be listed. Check path.");
        }
        List<RemoteFile> files = new ArrayList<>();
        gather(top, recursive ? MAX_DEPTH : 0, files);
        return files;
    }

    @Override
    public final void move(RemoteFile file, String to) throws Exception {
        for (int slash = to.indexOf('/', 1); slash > 0; slash = to.indexOf('/', slash + 1)) {
            makeFolder(to.substring(0, slash));
        }
        rename(file.path(), to);
    }

    @Override
    public final String urlOf(String path) {
        return url.uri().getScheme() + "://" + url.uri().getRawAuthority() + path;
    }

    @Override
    public final String nameOf(String path) {
        return path;
    }

    final Map<String, String> attributesOf(RemoteFile file) {
        return Map.of("remoteUri", urlOf(file.path()));
    }

    final AccessDeniedException refused(String path, String action) {
        return new AccessDeniedException(
                urlOf(path), null, "the user may not " + action + " it. Grant that on the server.");
    }

    /** Servers list . and .. too, and are not trusted with paths. */
    static boolean isName(String name) {
        return !name.equals(".") && !name.equals("..") && !name.contains("/");
    }

    private void gather(List<RemoteFile> entries, int depthLeft, List<RemoteFile> files) throws Exception {
        for (RemoteFile entry : entries) {
            if (!entry.path().endsWith("/")) {
                files.add(entry);
            } else if (depthLeft > 0) {
                gather(requireNonNullElse(entries(entry.path()), List.of()), depthLeft - 1, files);
            }
        }
    }
}
