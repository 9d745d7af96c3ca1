<!-- cargo xtask example zlib && cd examples/zlib && mvn compile exec:java -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.acme</groupId>
  <artifactId>zlib</artifactId>
  <version>1.0</version>

  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <exec.mainClass>com.acme.Main</exec.mainClass>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.nestedvm</groupId>
      <artifactId>nestedvm-runtime</artifactId>
      <version>0.1.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>dev.nestedvm</groupId>
        <artifactId>nestedvm-maven-plugin</artifactId>
        <version>0.1.0</version>
        <executions>
          <execution><goals><goal>translate</goal></goals></execution>
        </executions>
        <configuration>
          <sources>
            <source>
              <file>sysroot/lib/mipsel-linux-gnu/libz.so.1</file>
              <className>com.acme.Zlib</className>
              <sysroot>sysroot</sysroot>
            </source>
          </sources>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
