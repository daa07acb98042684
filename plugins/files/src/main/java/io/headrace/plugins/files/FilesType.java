package io.headrace.plugins.files;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.files.FolderProbes;
import io.headrace.kit.files.Landing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** {@code type: files}. */
public final class FilesType extends Described<FilesType.Config> implements TargetType<FilesType.Config> {
    /** The config of a {@code files} target. */
    public record Config(
            @Setting(doc = "The folder that it writes below, and where relative directories start.")
            Path root,

            @Setting(doc = "") Landing landing) {
        public Config {
            Expression directory = landing.directory();
            if (directory != null && !LocalRoot.mayHold(root, directory.toString())) {
                throw Landing.outsideRoot(directory, root);
            }
        }
    }

    public FilesType() {
        super(
                "files",
                Config.class,
                "Writes records to files, in directories that a template or an attribute names. Exactly once.");
    }

    @Override
    public Effects effects(Config config) {
        return config.landing().effects(config.root());
    }

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(Config config) {
        return Placement.of(config.landing(), new LocalRoot(config.root(), Set.of())::resolveUnopened);
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new FilesTarget(config.landing(), new LocalRoot(config.root(), context), context);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return FolderProbes.writing(config.root());
    }
}
