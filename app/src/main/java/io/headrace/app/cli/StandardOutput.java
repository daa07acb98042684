package io.headrace.app.cli;

import io.headrace.kit.Io;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Standard output as bytes. Unlike {@code System.out} it reports failures, so a full disk is not taken for success. */
final class StandardOutput {

    private StandardOutput() {}

    /** A reader that has seen enough, such as {@code head}, is no failure. */
    static void print(Io.Consumer<OutputStream> printer) throws IOException {
        try {
            printer.accept(new FileOutputStream(FileDescriptor.out));
        } catch (IOException e) {
            if (!String.valueOf(e.getMessage()).contains("Broken pipe")) {
                throw e;
            }
        }
    }
}
