package io.headrace.importer;

import io.headrace.engine.Names;
import io.headrace.importer.draft.Ids;
import io.headrace.importer.draft.Remarks;
import io.headrace.importer.draft.Secrets;
import io.headrace.importer.export.ExportFile;
import io.headrace.importer.export.Pipeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The config for the pipelines of one exported file.
 *
 * @param config the config as YAML
 * @param undecided what was not carried over, each with its place and the nearest way
 * @param notes where Headrace behaves differently on purpose
 * @param variables the environment variables that the config reads
 */
public record StreamSetsImport(String config, List<String> undecided, List<String> notes, List<String> variables) {
    /** Imports a file, and throws a {@link io.headrace.engine.HeadraceException} if it cannot be read or holds no pipeline. */
    public static StreamSetsImport of(Path file) {
        ExportFile export = ExportFile.read(file);
        Map<String, String> runtime = new LinkedHashMap<>();
        Secrets secrets = new Secrets();
        Ids topIds = new Ids();
        topIds.claim("admin"); // The admin listener has this id.
        // Every pipeline's credentials must be known before any text is carried over.
        List<PipelineImport> imports = export.pipelines().stream()
                .map(pipeline -> new PipelineImport(pipeline, runtime, secrets, topIds))
                .toList();
        imports.forEach(PipelineImport::translate);

        List<String> variables = List.copyOf(secrets.variables());
        String heading = "Imported from StreamSets: "
                + export.pipelines().stream().map(Pipeline::title).collect(Collectors.joining(", "))
                + (variables.isEmpty() ? "" : "\nSet these environment variables: " + String.join(", ", variables));
        String config = new ConfigWriter(secrets::concealInProse)
                .write(
                        heading,
                        runtime,
                        imports.stream()
                                .flatMap(each -> each.sources().stream())
                                .toList(),
                        imports.stream().flatMap(each -> each.flows().stream()).toList());
        List<String> notes = new ArrayList<>(report(imports, Remarks::notes));
        notes.add(
                "every source: An export holds no offsets, so the source starts afresh and not where StreamSets stopped.");
        export.otherEntries()
                .forEach(name ->
                        notes.add(Names.quote(name) + ": This entry of the zip is no pipeline, and was passed over."));
        return new StreamSetsImport(config, report(imports, Remarks::undecided), notes, variables);
    }

    private static List<String> report(List<PipelineImport> imports, Function<Remarks, List<String>> kind) {
        return imports.stream()
                .flatMap(each -> each.report(kind, imports.size() > 1).stream())
                .toList();
    }
}
