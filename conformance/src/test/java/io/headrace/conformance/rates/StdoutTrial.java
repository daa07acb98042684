package io.headrace.conformance.rates;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The {@code stdout} target beside a loop that prints the same values. Both sync their position about every 256 KiB. */
final class StdoutTrial extends TargetTrial {
    /** The file that the script appends this JVM's standard output to. */
    private final Path printed = Path.of(System.getProperty("headrace.stdout"));

    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private final List<byte[]> batches;

    StdoutTrial(int count) {
        super(count);
        batches = Orders.lines(count, WRITE_BYTES / Orders.BYTES);
    }

    @Override
    String keys() {
        return "type: stdout, values: true";
    }

    @Override
    void write(SyncedLog log) throws IOException {
        for (int i = 0; i < batches.size(); i++) {
            out.write(batches.get(i));
            log.commitPosition(i);
        }
    }

    @Override
    List<String> take() throws IOException {
        List<String> lines = Files.readAllLines(printed);
        Files.write(printed, new byte[0]);
        return lines;
    }
}
