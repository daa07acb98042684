package io.headrace.app.cli;

import static java.util.Objects.requireNonNullElse;

import io.headrace.app.client.SendInput;
import io.headrace.core.config.FlowConfig;
import io.headrace.core.stage.Preview;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.JournalTime;
import io.headrace.engine.record.Route;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "preview", description = "Shows sample records, with all their attributes, after each stage of a flow.")
final class PreviewCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "CONFIG", description = "A YAML config file, or a folder of them.")
    private @Nullable Path file;

    @Parameters(index = "1", paramLabel = "FILE", description = "The samples. - is standard input.")
    private String samples = "";

    @Option(names = "--flow", required = true, paramLabel = "F", description = "The flow.")
    private String id = "";

    @Mixin
    private FormatOptions format;

    @Option(names = "--attribute", paramLabel = "K=V", description = "An attribute for every sample.")
    private Map<String, String> attributes = new LinkedHashMap<>();

    @Option(
            names = "--stream",
            paramLabel = "S",
            description = "The samples' stream. Default: the first that the flow names.")
    private @Nullable String stream;

    @Option(names = "--limit", paramLabel = "N", description = "How many samples to show. Default: ${DEFAULT-VALUE}.")
    private long limit = 10;

    @Option(
            names = "--targets",
            description =
                    "Also show what each target would do with each record, and which stages skip or drop it. Nothing is delivered.")
    private boolean showsTargets;

    @Override
    public Integer call() throws IOException {
        ServerConfig config = ConfigOptions.load(file, null);
        FlowConfig flow = config.flow(id);
        Route route = flow.route(id, 1, Instant.now());
        SendInput input = new SendInput(samples);
        input.requirePresent();
        ReadOptions options = format.reading();
        String name = requireNonNullElse(
                stream,
                flow.from().streams().stream().map(String::valueOf).findFirst().orElse(id));
        StandardOutput.print(out -> {
            try (Preview preview = new Preview(flow, route, config.limits(), showsTargets, out);
                    Records records =
                            new Records(format.of(input), input.content(bytes -> {}), options, config.limits())) {
                long seq = 0;
                for (Item item = limit > 0 ? records.nextGood() : null;
                        item != null;
                        item = seq < limit ? records.nextGood() : null) {
                    if (item.role != Item.Role.RECORD) {
                        continue;
                    }
                    FlowRecord sample = item.load(new FlowRecord(route), name, "http", new HeaderMap())
                            .identify(++seq, JournalTime.micros(Instant.now()), name, "http");
                    item.shared.forEach(sample.attributes()::put);
                    preview.show(Samples.withAttributes(sample, attributes));
                }
                preview.finish();
            } catch (HeadraceException e) {
                throw new HeadraceException(e.code(), input + ": " + e.getMessage());
            }
        });
        return 0;
    }
}
