package org.apache.hadoop.conf;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Settings by name. It replaces parquet-floor's class of this name, because a plugin's own jar is searched first. */
public class Configuration {
    private final Map<String, String> values = new HashMap<>();

    public Configuration() {}

    public Configuration(boolean loadDefaults) {}

    public void set(String name, String value) {
        values.put(name, value);
    }

    public void setBoolean(String name, boolean value) {
        set(name, Boolean.toString(value));
    }

    public @Nullable String get(String name) {
        return values.get(name);
    }

    public boolean getBoolean(String name, boolean fallback) {
        return values.containsKey(name) ? Boolean.parseBoolean(values.get(name)) : fallback;
    }

    public int getInt(String name, int fallback) {
        return values.containsKey(name) ? Integer.parseInt(values.get(name)) : fallback;
    }

    public ClassLoader getClassLoader() {
        return getClass().getClassLoader();
    }
}
