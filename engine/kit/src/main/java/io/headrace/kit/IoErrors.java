package io.headrace.kit;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.HeadraceException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;

/** Words for I/O failures, whose own messages are often just a path. */
public final class IoErrors {
    private IoErrors() {}

    public static String describe(Throwable failure) {
        if (failure instanceof UncheckedIOException wrapper) {
            return describe(requireNonNull(wrapper.getCause()));
        }
        if (failure instanceof HeadraceException known) {
            return known.getMessage();
        }
        if (failure instanceof NoSuchFileException e) {
            return e.getFile() + " does not exist. Check the path.";
        }
        if (failure instanceof AccessDeniedException e) {
            return e.getFile() + ": permission denied. Grant this user access, or choose another path.";
        }
        if (failure instanceof FileAlreadyExistsException e) {
            return e.getFile() + " is in the way. Move it, or choose another path.";
        }
        if (failure instanceof NotDirectoryException e) {
            return e.getFile() + " is not a folder. Move it, or choose another path.";
        }
        if (failure instanceof UnknownHostException) {
            return "unknown host " + failure.getMessage();
        }
        return failure instanceof IOException && failure.getMessage() != null
                ? failure.getMessage()
                : failure.toString();
    }

    /** Java gives no error number, only the C library's words for it. The launcher keeps those in English. */
    public static boolean isOutOfSpace(IOException failure) {
        String message = String.valueOf(failure.getMessage());
        return message.contains("No space left on device") || message.contains("quota exceeded");
    }
}
