<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.nestedvm</groupId>
    <artifactId>nestedvm-parent</artifactId>
    <version>${revision}</version>
    <relativePath>parent</relativePath>
  </parent>
  <artifactId>nestedvm-runtime</artifactId>

  <name>NestedVM Runtime</name>
  <description>The machine and the Linux kernel that translated MIPS programs run on</description>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.11.4</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.jimfs</groupId>
      <artifactId>jimfs</artifactId>
      <version>1.3.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
