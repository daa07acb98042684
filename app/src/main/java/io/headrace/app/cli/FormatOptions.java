package io.headrace.app.cli;

import io.headrace.app.client.SendInput;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.kit.Suggestions;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a command reads its files. */
final class FormatOptions {
    @Option(
            names = "--format",
            paramLabel = "F",
            description =
                    "json, ndjson, text, csv, tsv, xml, avro, parquet, sdc, apache, nginx, grok, regex, logfmt or cef. Default: by the name's ending, or json.")
    private @Nullable Format format;

    @Option(
            names = {"-o", "--option"},
            paramLabel = "K=V",
            description = "A reading option, such as delimiter=';', charset=Shift_JIS or recordElement=order.")
    private Map<String, String> options = new LinkedHashMap<>();

    @Option(
            names = "--envelope",
            paramLabel = "E",
            description = "debezium, maxwell, canal, wal2json, dms, goldengate, replicate, salesforce or headrace.")
    private @Nullable String envelope;

    Format of(SendInput input) {
        return format != null ? format : Format.ofFile(input.name()).orElse(Format.JSON);
    }

    ReadOptions reading() {
        List<String> known = ReadOptions.names();
        for (String name : options.keySet()) {
            if (!known.contains(name.replaceFirst("\\..*", ""))) {
                throw new HeadraceException(
                        ErrorCode.BAD_PARAMETER,
                        Names.quote(name) + " is not a reading option. " + Suggestions.advice(name, known));
            }
        }
        if (envelope != null) {
            options.put("envelope", envelope);
        }
        return ReadOptions.of(options);
    }
}
