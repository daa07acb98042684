package io.headrace.importer;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Builds a pipeline as StreamSets exports it. Settings are the members of a JSON object, whose names need no quotes. */
final class Export {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(
                    JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES,
                    JsonReadFeature.ALLOW_SINGLE_QUOTES,
                    JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .build();

    final ObjectNode pipeline = JSON.createObjectNode().put("schemaVersion", 6);
    private ObjectNode last;

    Export(String title) {
        pipeline.put("title", title).putArray("stages");
    }

    /** Adds a stage. {@code lanes} is its inputs, outputs and event lanes, such as {@code "a,b > c > events"}. */
    Export stage(String className, String label, String lanes, String settings) {
        last = describe(pipeline.withArray("stages").addObject(), className, label, settings);
        String[] groups = (lanes + " >  > ").split(">", -1);
        List<String> keys = List.of("inputLanes", "outputLanes", "eventLanes");
        for (int i = 0; i < keys.size(); i++) {
            ArrayNode names = last.putArray(keys.get(i));
            Stream.of(groups[i].strip().split(",", -1))
                    .filter(name -> !name.isEmpty())
                    .forEach(names::add);
        }
        return this;
    }

    /** Adds a Dev Raw Data Source, whose output is the lane {@code in}. */
    Export rawData(String text, String settings) {
        stage("RawDataDSource", "Raw", "> in", settings);
        last.withArray("configuration").addObject().put("name", "rawData").put("value", text);
        return this;
    }

    /** Adds a Local FS destination that writes JSON to the folder of its label. */
    Export files(String label, String lanes) {
        return stage(
                "LocalFileSystemDTarget",
                label,
                lanes,
                "'configs.dirPathTemplate': '" + label + "', 'configs.dataFormat': 'JSON'");
    }

    Export described(String description) {
        last.withObjectProperty("uiInfo").put("description", description);
        return this;
    }

    Export errorStage(String className, String settings) {
        describe(pipeline.putObject("errorStage"), className, "Errors", settings);
        return this;
    }

    Export settings(String settings) {
        configure(pipeline, settings);
        return this;
    }

    String json() {
        return "{\"pipelineConfig\":" + pipeline + "}";
    }

    StreamSetsImport imported(Path folder) throws IOException {
        return StreamSetsImport.of(Files.writeString(folder.resolve("pipeline.json"), json()));
    }

    private static ObjectNode describe(ObjectNode stage, String className, String label, String settings) {
        stage.put("stageName", "com_streamsets_pipeline_stage_" + className)
                .putObject("uiInfo")
                .put("label", label);
        return configure(stage, settings);
    }

    private static ObjectNode configure(ObjectNode owner, String settings) {
        try {
            JSON.readTree("{" + settings + "}")
                    .properties()
                    .forEach(setting -> owner.withArray("configuration")
                            .addObject()
                            .put("name", setting.getKey())
                            .set("value", setting.getValue()));
            return owner;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
