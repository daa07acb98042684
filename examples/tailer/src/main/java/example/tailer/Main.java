package example.tailer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;

/** Prints each record's sequence, stream and body, and waits for more. */
public final class Main {
    private static final int POLL_MILLIS = 100;

    private Main() {}

    public static void main(String[] args) throws InterruptedException {
        if (args.length < 1 || args.length > 2 || (args.length == 2 && !args[1].matches("\\d{1,18}"))) {
            System.err.println("Usage: example.tailer.Main DATA_FOLDER [AFTER_SEQUENCE]");
            System.exit(2);
        }
        System.setProperty("slf4j.internal.verbosity", "ERROR"); // Chronicle needs no logger here.
        PrintStream out = new PrintStream(new BufferedOutputStream(System.out), false, UTF_8);
        try {
            DataFolder data = DataFolder.at(Path.of(args[0]));
            long firstSeq = args.length == 2 ? Long.parseLong(args[1]) + 1 : data.oldestSeq();
            try (Follower follower = new Follower(data, firstSeq)) {
                while (!System.out.checkError()) {
                    follower.poll(record -> out.println(record.seq() + " " + record.stream() + " " + record.body()));
                    out.flush();
                    Thread.sleep(POLL_MILLIS);
                }
            }
        } catch (IOException e) {
            out.flush();
            System.err.println("tailer: " + e.getMessage());
            System.exit(1);
        }
    }
}
