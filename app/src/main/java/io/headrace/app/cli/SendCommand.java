package io.headrace.app.cli;

import static java.util.Objects.requireNonNullElse;

import io.headrace.app.client.Retrier;
import io.headrace.app.client.SendInput;
import io.headrace.app.client.ServerEndpoint;
import io.headrace.app.client.Upload;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import me.tongfei.progressbar.ProgressBar;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "send", description = "Sends files of any size in retried, idempotent requests.")
final class SendCommand implements Callable<Integer> {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Duration PATIENCE_UNTIL_CONTACT = Duration.ofSeconds(10);

    @Spec
    private CommandSpec spec;

    @Parameters(arity = "1..*", paramLabel = "FILE", description = "Plain, gzip or zstd files. - is standard input.")
    private List<String> files = new ArrayList<>();

    @Option(names = "--stream", required = true, paramLabel = "S", description = "The stream to write to.")
    private String stream = "";

    @Option(names = "--url", paramLabel = "URL", description = "The server's http listener. Default: ${DEFAULT-VALUE}.")
    private ServerEndpoint server = ServerEndpoint.parse("http://127.0.0.1:8420");

    @Mixin
    private FormatOptions format;

    @Option(
            names = "--key",
            paramLabel = "KEY",
            description =
                    "Names this send. Repeated with the same key and input, it stores only what is missing. A pipe is then sent only in full requests.")
    private @Nullable String key;

    @Option(
            names = "--retry-for",
            paramLabel = "TIME",
            description = "How long to retry a request. Default: 1m, or 10s if the server was never reached.")
    private @Nullable Duration patience;

    @Option(
            names = "--progress",
            negatable = true,
            description = "Whether to draw a progress bar. Default: on a terminal.")
    private @Nullable Boolean progress;

    @Mixin
    private AccessOptions access;

    @Override
    public Integer call() throws IOException {
        if (key != null && !Names.isValid(key)) {
            throw new ParameterException(spec.commandLine(), "--key is " + Names.quote(key) + ". " + Names.RULE);
        }
        String run = requireNonNullElse(key, UUID.randomUUID().toString());
        List<Upload> uploads = plan(run);
        Upload current = uploads.get(0);
        try {
            for (Upload upload : uploads) {
                current = upload;
                if (upload.input().isRereadable()) {
                    upload.check();
                }
            }
            for (Upload upload : uploads) {
                current = upload;
                send(upload);
            }
            return 0;
        } catch (IOException | HeadraceException e) {
            String cause = e instanceof HeadraceException known
                    ? known.getMessage() + " (" + known.code() + ")"
                    : IoErrors.describe(e);
            System.err.println("headrace: " + current.input() + ": " + cause);
            long stored = uploads.stream().mapToLong(Upload::stored).sum();
            boolean resumable = e instanceof Retrier.GaveUp
                    && (key != null || current.input().isRereadable());
            System.err.println(
                    (stored == 0 ? "No record was acknowledged." : "The first " + stored + " records are stored.")
                            + (resumable ? " To finish without repeats, run this again with --key " + run : ""));
            return Commands.FAILURE;
        }
    }

    private List<Upload> plan(String run) throws IOException {
        Retrier retrier = new Retrier(
                requireNonNullElse(patience, PATIENCE_UNTIL_CONTACT), requireNonNullElse(patience, PATIENCE));
        Upload.Destination destination = new Upload.Destination(
                server.with(access.credentials()), "/v1/records/" + Names.requireWritableStream(stream), retrier);
        List<Upload> uploads = new ArrayList<>();
        for (String file : files) {
            SendInput input = new SendInput(file);
            input.requirePresent();
            uploads.add(new Upload(input, format.of(input), format.reading(), destination, run + "/" + uploads.size()));
        }
        return uploads;
    }

    private void send(Upload upload) throws IOException {
        SendInput input = upload.input();
        boolean eager = key == null && !input.isRereadable();
        if (progress != null ? progress : Terminal.isStandardError()) {
            try (ProgressBar bar = Terminal.progressBar(input.toString(), input.size())) {
                upload.send(eager, bar::stepBy);
            }
        } else {
            upload.send(eager, bytes -> {});
        }
        String range = upload.stored() == 0 ? "" : " (seq " + upload.firstSeq() + " to " + upload.lastSeq() + ")";
        Commands.OUT.println(input + ": " + Terminal.count(upload.stored(), "record") + " stored in " + stream + range);
    }
}
