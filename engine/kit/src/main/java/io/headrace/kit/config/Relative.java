package io.headrace.kit.config;

import io.headrace.engine.config.Written;
import java.nio.file.Path;

/** A setting's type that may hold a path, which starts at the config's folder, and may hold a secret too. */
public interface Relative extends Written {
    Relative from(Path folder);
}
