<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
<context>
    <name></name>
    <message>
        <source>One case can be explained at a time, and these are {count:,}.</source>
        <extracomment>The snapshot of the latest call of `train`, if it was interrupted. A call with the same problem resumes from it.</extracomment>
        <translation>一次只能解释一个样本，而这里有 {count:,} 个。</translation>
    </message>
    <message>
        <source>This model was trained on plain data, so it takes rows, not positions.</source>
        <extracomment>The predicted label or regression value, or None where the model does not support the row. The true labels, if the rows have any. For chess they are the tablebase&apos;s. For chess, the tablebase&apos;s plies to mate, or None for a draw. The probability of each predicted class, if it was requested and the model is calibrated. By column name, what identifies each row: its line number, FEN or identifiers.</extracomment>
        <translation>此模型是用普通数据训练的，只接受数据行，不接受局面。</translation>
    </message>
    <message>
        <source>The model does not cover this sample, so there is no prediction to explain.</source>
        <translation>模型不涵盖这个样本，因此没有可解释的预测。</translation>
    </message>
    <message>
        <source>The model does not cover all of these samples.</source>
        <translation>模型不涵盖其中的某些样本。</translation>
    </message>
    <message>
        <source>This model takes rows, such as a list or a data frame, and not a text. For the rows of a file, read it first, or use the command: endgame-svm predict --file.</source>
        <translation>此模型接受数据行（如列表或数据框），而不是文本。若要预测文件中的行，请先读入文件，或使用命令 endgame-svm predict --file。</translation>
    </message>
    <message>
        <source>Line {line}: {problem}</source>
        <translation>第 {line} 行：{problem}</translation>
    </message>
    <message>
        <source>Cannot write {path}: the run is too large for a run file.</source>
        <extracomment>The zip comment, which ends the file, is this prefix and then the hex SHA-256 digest of all preceding bytes. An upper bound on the size of a `.npy` header.</extracomment>
        <translation>无法写入 {path}：训练记录太大，超出了文件的容量。</translation>
    </message>
    <message>
        <source>{path} is not an Endgame SVM run file.</source>
        <translation>{path} 不是 Endgame SVM 的训练记录文件。</translation>
    </message>
    <message>
        <source>{path} is not a valid run file, so it was not opened: {detail}.</source>
        <translation>{path} 不是有效的运行文件，因此未打开：{detail}。</translation>
    </message>
    <message>
        <source>Cannot open {path}: {reason}.</source>
        <translation>无法打开 {path}：{reason}。</translation>
    </message>
    <message>
        <source>{path} exceeds the maximum uncompressed size of a run file.</source>
        <translation>{path} 解压后超出了训练记录文件的大小上限。</translation>
    </message>
    <message>
        <source>{path} is damaged or incomplete, so it was not opened.</source>
        <translation>{path} 已损坏或不完整，因此没有打开。</translation>
    </message>
    <message>
        <source>Cannot write {path}: the file would fail validation when opened: {detail}.</source>
        <translation>无法写入 {path}：该文件打开时将无法通过校验：{detail}。</translation>
    </message>
    <message>
        <source>{path} was saved by a newer Endgame SVM (format {version}); update the app to open it.</source>
        <translation>{path} 由更新版本的 Endgame SVM 保存（格式 {version}），请先升级本程序。</translation>
    </message>
    <message>
        <source>mend or remove such rows</source>
        <translation>请修正或删除这些行</translation>
    </message>
    <message>
        <source>Illegal position at line {lines} ({count:,} in all), first “{text}” ({why}): {advice}.</source>
        <extracomment>Whether the labels map one to one to tablebase results.</extracomment>
        <translation>第 {lines} 行的局面不合法（共 {count:,} 行），第一个是“{text}”（{why}）：{advice}。</translation>
    </message>
    <message>
        <source>Wrong result at line {lines} ({count:,} in all), first “{text}” ({why}): {advice}.</source>
        <translation>第 {lines} 行的结果有误（共 {count:,} 行），第一个是“{text}”（{why}）：{advice}。</translation>
    </message>
    <message>
        <source>The labels do not match the tablebase&apos;s results, so they stay plain classes.</source>
        <translation>标签与残局库的结果不对应，因此按普通类别处理。</translation>
    </message>
    <message>
        <source>Every label agrees with the tablebase.</source>
        <translation>所有标签都与残局库一致。</translation>
    </message>
    <message>
        <source>The labels are codes that agree with the tablebase in every row: {mapping}.</source>
        <translation>标签是编码，且每一行都与残局库一致：{mapping}。</translation>
    </message>
    <message>
        <source>It does not name three different squares of the board.</source>
        <translation>它不是棋盘上三个不同的格子。</translation>
    </message>
    <message>
        <source>It is not of the endgame “{title}”.</source>
        <translation>它不属于“{title}”残局。</translation>
    </message>
    <message>
        <source>It is not a standard FEN.</source>
        <translation>它不是标准的 FEN。</translation>
    </message>
    <message>
        <source>It is labelled “{label}”, but the tablebase says “{result}”.</source>
        <translation>标签是“{label}”，但残局库的结果是“{result}”。</translation>
    </message>
    <message>
        <source>Line {line}: “{text}” in “{name}” is not a plain number: mend it, or give {ignore} or {categorical}.</source>
        <translation>第 {line} 行：“{name}”中的“{text}”不是普通数字：请修正，或指定 {ignore} 或 {categorical}。</translation>
    </message>
    <message>
        <source>“{name}” is read as numbers, in {unit}.</source>
        <translation>“{name}”按数值读取，单位为 {unit}。</translation>
    </message>
    <message>
        <source>“{name}” has {count:,} categories, and the limit is {limit:,}: leave it out with {ignore}.</source>
        <translation>“{name}”有 {count:,} 个类别值，上限为 {limit:,}：请用 {ignore} 排除该列。</translation>
    </message>
    <message>
        <source>“{name}” holds categories ({count}): {values}</source>
        <translation>“{name}”是分类列（{count} 种取值）：{values}</translation>
    </message>
    <message>
        <source>“{name}” has categories that training never saw, such as “{text}”: they match none.</source>
        <translation>“{name}”中有训练时未见过的类别，例如“{text}”：它们不匹配任何已知类别。</translation>
    </message>
    <message>
        <source>Missing numbers ({count:,} in all) are filled with the training rows&apos; median.</source>
        <translation>缺失的数值（共 {count:,} 个）以训练行的中位数填补。</translation>
    </message>
    <message>
        <source>Missing categories ({count:,} in all) count as a category of their own.</source>
        <translation>缺失的类别（共 {count:,} 个）单独算作一类。</translation>
    </message>
    <message>
        <source>No column is left to learn from, apart from the label.</source>
        <translation>除标签外，没有可供学习的列。</translation>
    </message>
    <message>
        <source>The rows have {width:,} kernel values, and need one for each of the {size:,} samples of the matrix.</source>
        <translation>这些行有 {width:,} 个核函数值，而矩阵的 {size:,} 个样本每个都需要一个值。</translation>
    </message>
    <message>
        <source>A kernel matrix has a column for each row, but this has {rows:,} rows and {width:,} columns.</source>
        <translation>核矩阵的每一行都应对应一列，但这里有 {rows:,} 行、{width:,} 列。</translation>
    </message>
    <message>
        <source>A kernel matrix is symmetric, but line {line} has {value:g} for line {other}, which has {back:g} for it.</source>
        <translation>核矩阵应当对称，但第 {line} 行对第 {other} 行的值是 {value:g}，反过来却是 {back:g}。</translation>
    </message>
    <message>
        <source>Each row of a kernel matrix needs a number of its own at index 0, from 1 to {size:,}.</source>
        <translation>核矩阵的每一行都需要在索引 0 处有各自的编号，从 1 到 {size:,}。</translation>
    </message>
    <message>
        <source>Line {line}: “{text}” in “{name}” is not a number.</source>
        <translation>第 {line} 行：“{name}”中的“{text}”不是数字。</translation>
    </message>
    <message>
        <source>Line {line} has a missing value (“{text}”) in “{name}”.</source>
        <translation>第 {line} 行的“{name}”有缺失值（“{text}”）。</translation>
    </message>
    <message>
        <source>Line {line}: {text} in “{name}” is too large to compute with.</source>
        <translation>第 {line} 行：“{name}”中的 {text} 太大，无法计算。</translation>
    </message>
    <message>
        <source>Line {line} has a quotation mark that is not closed properly, or an overlong value.</source>
        <translation>第 {line} 行的引号没有正确闭合，或某个值过长。</translation>
    </message>
    <message>
        <source>“{path}” is a directory or a pipe: give a saved file.</source>
        <extracomment>What the standard library raises for corrupt data. DataError is a ValueError too. On tables, chardet&apos;s wrong answers have at most this confidence.</extracomment>
        <translation>“{path}”是文件夹或管道：请指定已保存的文件。</translation>
    </message>
    <message>
        <source>There is no file “{path}”.</source>
        <translation>文件“{path}”不存在。</translation>
    </message>
    <message>
        <source>“{path}” cannot be read: {reason}.</source>
        <translation>无法读取“{path}”：{reason}。</translation>
    </message>
    <message>
        <source>The text encoding is ambiguous.</source>
        <translation>无法确定文本编码。</translation>
    </message>
    <message>
        <source>For “{text}”, give {option}.</source>
        <translation>若应为“{text}”，请指定 {option}。</translation>
    </message>
    <message>
        <source>The array “{name}” has the shape {shape}; a table needs the shape (rows, features).</source>
        <extracomment>The class that the first column of a one-hot label matrix stands for.</extracomment>
        <translation>数组“{name}”的形状为 {shape}；表格的形状应为（行数，特征数）。</translation>
    </message>
    <message>
        <source>The arrays that are read are: {names}.</source>
        <translation>读取的数组：{names}。</translation>
    </message>
    <message>
        <source>Several arrays can hold the features ({names}): give one of {options}.</source>
        <translation>有多个数组可作为特征（{names}）：请指定 {options} 之一。</translation>
    </message>
    <message>
        <source>One feature matrix and one label vector are needed, among {names}: name them X and y.</source>
        <translation>需要一个特征矩阵和一个标签向量，现有 {names}：请将它们命名为 X 和 y。</translation>
    </message>
    <message>
        <source>The compressed file is damaged, or has a password.</source>
        <translation>压缩文件已损坏，或设有密码。</translation>
    </message>
    <message>
        <source>The numpy file is damaged, or holds Python objects, which are not loaded: save plain arrays.</source>
        <translation>numpy 文件已损坏，或含有不予加载的 Python 对象：请保存为普通数组。</translation>
    </message>
    <message>
        <source>Each field of a structured array must hold one value for each row.</source>
        <translation>结构化数组的每个字段在每行只能有一个值。</translation>
    </message>
    <message>
        <source>The file is a tar archive: unpack it, and give one of its files.</source>
        <translation>该文件是 tar 归档：请解包后给出其中的一个文件。</translation>
    </message>
    <message>
        <source>The zip holds {count} files ({names}): unpack it, and give one of them.</source>
        <translation>该 zip 含有 {count} 个文件（{names}）：请解压后给出其中一个。</translation>
    </message>
    <message>
        <source>The file unpacks to more than the limit of {limit:,} bytes.</source>
        <translation>文件解压后超过 {limit:,} 字节的上限。</translation>
    </message>
    <message>
        <source>The file has no rows of data.</source>
        <extracomment>One for each column, all different. Whether `names` are the table&apos;s own. The types that the format or the `categorical` option declares, by column index. The columns that the format marks as labels, and those that it marks as no features. In LIBSVM&apos;s format, the index of the first feature: 0 or 1. &quot;point&quot; or &quot;comma&quot;, if the text shows it or an option gives it. Whether declared strings may have been typed by hand, so that Yes and yes are one category, as in CSV. The file&apos;s text encoding, if it was given or is not Unicode. Whether the file stores a column for each sample. Whether a cell that displays 11% is stored as 0.11, as in a workbook. Shape (rows, columns): a number or, where `is_text` is set, an index in `texts`. Each row&apos;s line number in its file. Returns a column&apos;s cells as they were written, which tells 007 from 7. The features, if they are held as one matrix. The only column of `cells` is then the label.
----------
Only this many first rows and columns are examined.</extracomment>
        <translation>文件中没有数据行。</translation>
    </message>
    <message>
        <source>There is no header: line {line} is the first row of data.</source>
        <translation>没有表头：第 {line} 行是第一行数据。</translation>
    </message>
    <message>
        <source>Line {line} is the header.</source>
        <translation>第 {line} 行是表头。</translation>
    </message>
    <message>
        <source>Skipped above the data: line {lines} (“{text}”).</source>
        <translation>已跳过数据上方的第 {lines} 行（“{text}”）。</translation>
    </message>
    <message>
        <source>Numbers are read with a decimal comma.</source>
        <translation>数字中的逗号按小数点读取。</translation>
    </message>
    <message>
        <source>Line {line} holds totals, and is left out.</source>
        <translation>第 {line} 行是合计，已略去。</translation>
    </message>
    <message>
        <source>Line {line}: “{text}” in “{name}” may be a fraction or thousands: give {point} or {comma}.</source>
        <translation>第 {line} 行：“{name}”中的“{text}”可能是小数，也可能带千位分隔符：请指定 {point} 或 {comma}。</translation>
    </message>
    <message>
        <source>Line {line} (“{text}”) may be a header or a row of data: give {yes} or {no}.</source>
        <translation>第 {line} 行（“{text}”）可能是表头，也可能是数据：请指定 {yes} 或 {no}。</translation>
    </message>
    <message>
        <source>There is no label column “{name}”, so the model cannot be tested on it.</source>
        <translation>没有标签列“{name}”，因此无法用它测试模型。</translation>
    </message>
    <message>
        <source>Line {line} has the class “{label}”, which no training row has.</source>
        <translation>第 {line} 行的类别“{label}”没有出现在训练数据中。</translation>
    </message>
    <message>
        <source>Every label is 0, so the labels are taken as placeholders.</source>
        <translation>所有标签都是 0，因此视为占位符。</translation>
    </message>
    <message>
        <source>The training rows have no labels, so {option} has nothing to judge: predict that file instead.</source>
        <translation>训练样本没有标签，{option} 无从评判：请改为对该文件做预测。</translation>
    </message>
    <message>
        <source>The column for {option} is missing.</source>
        <translation>缺少 {option} 所指的列。</translation>
    </message>
    <message>
        <source>Test file: {note}</source>
        <translation>测试文件：{note}</translation>
    </message>
    <message>
        <source>There are {rows:,} rows but {labels:,} labels.</source>
        <translation>有 {rows:,} 行数据，却有 {labels:,} 个标签。</translation>
    </message>
    <message>
        <source>{option} does not apply to these rows and labels.</source>
        <extracomment>The reading options that apply to any in-memory data.</extracomment>
        <translation>{option} 不适用于这些行和标签。</translation>
    </message>
    <message>
        <source>Training on an array needs its labels too, unless {option} is to look for outliers.</source>
        <translation>用数组训练还需要给出标签，除非用 {option} 寻找离群点。</translation>
    </message>
    <message>
        <source>In {option}: {problem}</source>
        <translation>{option} 中：{problem}</translation>
    </message>
    <message>
        <source>{option} has {count:,} values, but there are {rows:,} rows.</source>
        <translation>{option} 有 {count:,} 个值，但数据有 {rows:,} 行。</translation>
    </message>
    <message>
        <source>Each label must be a text, a number, True or False.</source>
        <translation>每个标签必须是文本、数字、True 或 False。</translation>
    </message>
    <message>
        <source>Some labels are the same but for their type: make them all texts, or all numbers.</source>
        <translation>有些标签只是类型不同：请全部改为文本，或全部改为数字。</translation>
    </message>
    <message>
        <source>Reading Parquet needs pyarrow. Install it with: {command}</source>
        <translation>读取 Parquet 需要 pyarrow。安装命令：{command}</translation>
    </message>
    <message>
        <source>The Parquet file is damaged ({reason}).</source>
        <translation>Parquet 文件已损坏（{reason}）。</translation>
    </message>
    <message>
        <source>The rows do not all have the same names.</source>
        <translation>各行的名称不完全相同。</translation>
    </message>
    <message>
        <source>The columns are not all of one length.</source>
        <translation>各列的长度不完全相同。</translation>
    </message>
    <message>
        <source>The data frame has two columns with the same name.</source>
        <translation>数据框中有两列同名。</translation>
    </message>
    <message>
        <source>The rows are not all of one length.</source>
        <translation>各行的长度不一致。</translation>
    </message>
    <message>
        <source>A {dimensions}-dimensional array with at least one value is needed, not one of shape {shape}.</source>
        <translation>需要至少含一个值的 {dimensions} 维数组，而不是形状为 {shape} 的数组。</translation>
    </message>
    <message>
        <source>“NA” is read as no label; if it is a class, give {option}.</source>
        <translation>“NA”被读作没有标签；如果它是一个类别，请指定 {option}。</translation>
    </message>
    <message>
        <source>No row has a label, so the rows can only be predicted, or searched for outliers with {option}.</source>
        <translation>没有任何一行有标签，因此只能做预测，或用 {option} 寻找离群点。</translation>
    </message>
    <message>
        <source>Line {line} has no label: fill it in or remove the row.</source>
        <translation>第 {line} 行没有标签：请补上或删除该行。</translation>
    </message>
    <message>
        <source>Rows with no label are left out: {count:,}.</source>
        <translation>已略去没有标签的行：{count:,} 行。</translation>
    </message>
    <message>
        <source>Line {line} has no value in “{name}”, so its group is unknown.</source>
        <translation>第 {line} 行的“{name}”没有值，因此无法确定其分组。</translation>
    </message>
    <message>
        <source>There is only one row, and training needs rows of at least two classes.</source>
        <translation>只有一行数据，而训练至少需要两个类别。</translation>
    </message>
    <message>
        <source>“{name}” was trained in percent, and a workbook stores 11% as 0.11: save the sheet as CSV.</source>
        <translation>训练时“{name}”以百分数为单位，而工作簿把 11% 存为 0.11：请将工作表另存为 CSV。</translation>
    </message>
    <message>
        <source>Line {line}: “{text}” in “{name}” is not a number in {unit}.</source>
        <translation>第 {line} 行：“{name}”中的“{text}”不是以 {unit} 为单位的数值。</translation>
    </message>
    <message>
        <source>“NA” is read as a class; empty those cells if they are missing values.</source>
        <translation>“NA”被读作一个类别；如果它表示缺失，请清空这些单元格。</translation>
    </message>
    <message>
        <source>Every row has the class “{label}” in “{name}”, and training needs at least two classes: add rows, choose another column with {option}, or look for outliers with {one_class}.</source>
        <translation>每一行在“{name}”中的类别都是“{label}”，而训练至少需要两个类别：请增加数据，用 {option} 另选一列，或用 {one_class} 寻找离群点。</translation>
    </message>
    <message>
        <source>“{name}” has {count:,} classes, and the limit is {limit}: is {option} right?</source>
        <translation>“{name}”有 {count:,} 个类别，上限为 {limit}：{option} 选对了吗？</translation>
    </message>
    <message>
        <source>The file holds {size:,} bytes of data, and the limit is {limit:,}.</source>
        <extracomment>Of a file, and of what it unpacks to. A categorical column counts once for each of its categories. Rows × features or, of sparse rows, the values that are present. Rows stay sparse if they have at least this many features, and at most this fraction of nonzero values. Of one column. Beyond this, the sums of squares in scaling and in the kernels could overflow.</extracomment>
        <translation>文件含 {size:,} 字节数据，上限是 {limit:,}。</translation>
    </message>
    <message>
        <source>The data has {count:,} values, and the limit is {limit:,}.</source>
        <translation>数据共有 {count:,} 个值，上限为 {limit:,}。</translation>
    </message>
    <message>
        <source>The data has more than {limit:,} rows, which is the limit.</source>
        <translation>数据超过了 {limit:,} 行的上限。</translation>
    </message>
    <message>
        <source>The data has {features:,} features, and the limit is {limit:,}.</source>
        <translation>数据有 {features:,} 个特征，上限是 {limit:,}。</translation>
    </message>
    <message>
        <source>{rows:,} rows of {features:,} features are more than the limit of {limit:,} values.</source>
        <translation>{rows:,} 行 × {features:,} 个特征超过了 {limit:,} 个值的上限。</translation>
    </message>
    <message>
        <source>{option} needs a data file, not a built-in endgame.</source>
        <translation>{option} 需要数据文件，不能用于内置残局。</translation>
    </message>
    <message>
        <source>A precomputed kernel needs a file that holds its matrix, not a built-in endgame.</source>
        <translation>预先计算的核需要存有核矩阵的文件，不能使用内置残局。</translation>
    </message>
    <message>
        <source>Type or paste the row&apos;s values.</source>
        <translation>请输入或粘贴这一行的值。</translation>
    </message>
    <message>
        <source>Column {number} is the label&apos;s place, but “{text}” is no class of the model: {advice}.</source>
        <translation>第 {number} 列是标签的位置，但“{text}”不是模型的类别：{advice}。</translation>
    </message>
    <message>
        <source>The column “{name}” is missing; the headings are {names}.</source>
        <translation>缺少列“{name}”；现有的列名是 {names}。</translation>
    </message>
    <message>
        <source>lay the rows out as in training or, to predict, name the extra columns with {label} and {ignore}</source>
        <translation>请按训练时的格式排列各列；预测时也可以用 {label} 和 {ignore} 指出多余的列</translation>
    </message>
    <message>
        <source>Two columns are headed “{name}”.</source>
        <translation>有两列都叫“{name}”。</translation>
    </message>
    <message>
        <source>The rows have {count} columns, and training had {width}, of which {inputs} were inputs: {advice}.</source>
        <translation>这些行有 {count} 列，而训练时有 {width} 列，其中 {inputs} 列是输入：{advice}。</translation>
    </message>
    <message>
        <source>Line {line} is no position of the model&apos;s endgame: give one FEN a line, or a table of squares.</source>
        <translation>第 {line} 行不是该模型所属残局的局面：请每行给出一个 FEN，或给出格子坐标表。</translation>
    </message>
    <message>
        <source>mend such rows, or leave the column out with {ignore}</source>
        <translation>请修改这些行，或用 {ignore} 排除该列</translation>
    </message>
    <message>
        <source>The model has no class “{name}”, so those rows count as mistakes.</source>
        <translation>模型没有“{name}”这个类别，这些行都算作错误。</translation>
    </message>
    <message>
        <source>The model has categorical columns, which LIBSVM&apos;s format cannot hold: give a table.</source>
        <extracomment>A column&apos;s index in the new table, by its index in the training table. The key None is never present. As in a Dataset with the model&apos;s schema. Each row&apos;s true class, if there is a label column: &quot;&quot; if missing, and possibly unknown to the model. For a regression, in place of `labels`: each row&apos;s true target, or NaN if it is missing. The source text of the columns that identify the rows, by name.</extracomment>
        <translation>模型含有分类列，LIBSVM 格式无法表示：请提供表格。</translation>
    </message>
    <message>
        <source>The rows have {count:,} columns, and the model has {width:,} features.</source>
        <translation>这些行有 {count:,} 列，而模型有 {width:,} 个特征。</translation>
    </message>
    <message>
        <source>This file and the training file seem to number their features differently, one from 0 and one from 1: give {shift} if they do, or {keep} if not.</source>
        <translation>此文件与训练文件的特征编号似乎不同，一个从 0 开始，一个从 1 开始：如果确实如此，请指定 {shift}，否则请指定 {keep}。</translation>
    </message>
    <message>
        <source>The file has indices beyond the {count:,} inputs of the table that the model was trained on.</source>
        <translation>文件中的索引超出了模型训练所用表格的 {count:,} 个输入。</translation>
    </message>
    <message>
        <source>Line {line} has a value that is missing, or too large to compute with.</source>
        <extracomment>Of sparse rows, a layout records unused features only among this many first ones. New documents contain new words, so this many values at unused indices of sparse rows prove no index shift.</extracomment>
        <translation>第 {line} 行有缺失的值，或有大到无法计算的值。</translation>
    </message>
    <message>
        <source>Values at indices that the model does not have are left out: {count:,}.</source>
        <translation>已略去模型中没有的索引上的值：{count:,} 个。</translation>
    </message>
    <message>
        <source>{label} and {unlabelled} contradict each other: give one of them.</source>
        <extracomment>In a table with no header, a first column of mostly unique integers with this median or more identifies the rows. So does a first column of at least this many strictly increasing integers, unless its name is a measurement&apos;s. An unnamed column in a table with a header holds remarks if this fraction of it is empty. Fewer distinct values are categories: under a subject&apos;s name, and under a name such as store_id. The columns that can be features or the label. The columns that identify the rows, or hold names or dates.</extracomment>
        <translation>{label} 与 {unlabelled} 相互矛盾：请只给出其中一个。</translation>
    </message>
    <message>
        <source>LIBSVM&apos;s format has no columns for {option}.</source>
        <translation>LIBSVM 格式没有可供 {option} 指定的列。</translation>
    </message>
    <message>
        <source>The label, “{name}”, cannot be left out.</source>
        <translation>不能排除标签列“{name}”。</translation>
    </message>
    <message>
        <source>The file marks “{name}” as no feature, so it is left out.</source>
        <translation>文件将“{name}”标为非特征，已略去。</translation>
    </message>
    <message>
        <source>“{name}” is empty, and is left out.</source>
        <translation>“{name}”是空列，已排除。</translation>
    </message>
    <message>
        <source>“{name}” only identifies the rows, and is left out.</source>
        <translation>“{name}”只用来标识各行，已略去。</translation>
    </message>
    <message>
        <source>“{name}” holds names, codes, dates or free text, and is left out.</source>
        <translation>“{name}”是名称、编码、日期或自由文本，已略去。</translation>
    </message>
    <message>
        <source>“{name}” holds numbers that are stored as text: convert it, or give {ignore}.</source>
        <translation>“{name}”中的数值以文本形式存储：请转换该列，或指定 {ignore}。</translation>
    </message>
    <message>
        <source>“{name}” is used as a feature; if it only identifies the rows, give {option}.</source>
        <translation>“{name}”被用作特征；如果它只用来标识各行，请指定 {option}。</translation>
    </message>
    <message>
        <source>The file is in LIBSVM&apos;s format, with indices from {first} to {last}.</source>
        <extracomment>Any label, then at least one pair. A decimal comma matches, so that it is reported and not taken for a delimiter.</extracomment>
        <translation>文件是 LIBSVM 格式，索引从 {first} 到 {last}。</translation>
    </message>
    <message>
        <source>The query numbers (qid) are skipped.</source>
        <translation>已跳过查询编号（qid）。</translation>
    </message>
    <message>
        <source>Line {line}: “{text}” is not an index and a number, such as 3:0.5.</source>
        <translation>第 {line} 行：“{text}”不是“索引:数值”的形式，例如 3:0.5。</translation>
    </message>
    <message>
        <source>Line {line}: the index of “{text}” is not between 0 and {limit:,}.</source>
        <translation>第 {line} 行：“{text}”的索引不在 0 到 {limit:,} 之间。</translation>
    </message>
    <message>
        <source>Line {line}: the value of “{text}” is not a finite number.</source>
        <translation>第 {line} 行：“{text}”的值不是有限数。</translation>
    </message>
    <message>
        <source>Line {line}: the index of “{text}” comes twice.</source>
        <translation>第 {line} 行：“{text}”的索引出现了两次。</translation>
    </message>
    <message>
        <source>Line {line} must start with one label.</source>
        <translation>第 {line} 行必须以一个标签开头。</translation>
    </message>
    <message>
        <source>“{text}” is read as “{word}”.</source>
        <extracomment>A row&apos;s line number in its file, counted from 1, and the source text of its cells. Rows are parsed in batches of this many cells, which bounds the strings held and lets other threads run. Joins the source text of a column&apos;s cells. Decoding removes it from the input. Once one of these markers has occurred, it no longer keeps a numeric column off the fast path. Numeric as a feature, and the classes False and True as a label. As a declaration, text that is never parsed as numbers. In a summary, text that repeats too little to encode.</extracomment>
        <translation>“{text}”按“{word}”读取。</translation>
    </message>
    <message>
        <source>There is no column “{name}”: give a number from 1 to {count} or one of {names}.</source>
        <extracomment>Names of a label. A name in an earlier set takes priority.</extracomment>
        <translation>没有“{name}”这一列：请给出 1 到 {count} 的列号，或以下名称之一：{names}。</translation>
    </message>
    <message>
        <source>Line {line} has {count} values where {width} are expected: “{text}”.</source>
        <translation>第 {line} 行有 {count} 个值，应为 {width} 个：“{text}”。</translation>
    </message>
    <message>
        <source>The file is not text in the encoding “{name}”: give the right one with {option}.</source>
        <extracomment>UTF-8, with no byte-order mark and no NUL. The file&apos;s encoding, if it was given or is not Unicode.</extracomment>
        <translation>该文件不是“{name}”编码的文本：请用 {option} 指定正确的编码。</translation>
    </message>
    <message>
        <source>The text is read as {encoding}, which is a guess; if words look wrong, give {option}.</source>
        <translation>文本按 {encoding} 读取，这只是猜测；如果文字显示不对，请指定 {option}。</translation>
    </message>
    <message>
        <source>A line is longer than the limit of {limit:,} characters.</source>
        <translation>有一行超过了 {limit:,} 个字符的上限。</translation>
    </message>
    <message>
        <source>The columns are not recognised as chess positions, so they are ordinary data.</source>
        <extracomment>Of a LIBSVM file, the features that are 0 in every row. Set if the rows are chess positions. The encoder and the values of all rows, if the features are one matrix.</extracomment>
        <translation>这些列未被识别为国际象棋局面，按普通数据处理。</translation>
    </message>
    <message>
        <source>“{name}” names subjects, so each one&apos;s rows stay on one side of every split; {option} undoes that.</source>
        <translation>“{name}”标识个体，因此同一个体的各行在每次划分中都位于同一侧；指定 {option} 可取消。</translation>
    </message>
    <message>
        <source>“{name}” is taken as the label; {option} chooses another, and {unlabelled} makes it a feature.</source>
        <translation>已将“{name}”作为标签；可用 {option} 另选，或用 {unlabelled} 把它当作特征。</translation>
    </message>
    <message>
        <source>The positions have no results to learn: predict them, or train on a built-in endgame.</source>
        <translation>这些局面没有可学习的结果：请预测它们，或用内置残局训练。</translation>
    </message>
    <message>
        <source>The file needs a label and at least one other column, but has only “{name}”; {one_class} needs no label.</source>
        <translation>文件需要一个标签列和至少一个其他列，但只有“{name}”；{one_class} 不需要标签。</translation>
    </message>
    <message>
        <source>In the test file “{name}”: {problem}</source>
        <translation>测试文件“{name}”：{problem}</translation>
    </message>
    <message>
        <source>Only “{name}” is left, and learning from names, dates or free text is not supported.</source>
        <translation>只剩下“{name}”，而目前不支持从名称、日期或自由文本中学习。</translation>
    </message>
    <message>
        <source>“{name}” is taken as the label; {option} chooses another.</source>
        <translation>已将“{name}”作为标签；可用 {option} 另选。</translation>
    </message>
    <message>
        <source>{option} needs chess positions labelled with their depths, and the file has none.</source>
        <translation>{option} 需要标有将杀步数的棋局，而文件中没有。</translation>
    </message>
    <message>
        <source>These positions have {count} classes, and outliers are judged by two.</source>
        <translation>这些局面有 {count} 个类别，而评判离群点只能用两个类别。</translation>
    </message>
    <message>
        <source>No row is left, as in each of them {reason}.</source>
        <translation>没有剩下任何行，因为每一行都是：{reason}。</translation>
    </message>
    <message>
        <source>Rows where {reason} are left out: {count:,}.</source>
        <translation>已略去{reason}的行：{count:,} 行。</translation>
    </message>
    <message>
        <source>“{name}” is {value} in every row, so there is no target to learn.</source>
        <translation>“{name}”在每一行都是 {value}，没有可学习的连续量。</translation>
    </message>
    <message>
        <source>mend such rows, or give {plain} to train on the table as ordinary data</source>
        <translation>请修改这些行，或指定 {plain}，把表格当作普通数据来训练</translation>
    </message>
    <message>
        <source>The rows are chess positions: {title}.</source>
        <translation>这些行是国际象棋局面：{title}。</translation>
    </message>
    <message>
        <source>“{name}” is no part of the position, and is left out.</source>
        <translation>“{name}”不是局面的一部分，已排除。</translation>
    </message>
    <message>
        <source>Line {line} has a value that its @attribute does not list: “{text}”.</source>
        <translation>第 {line} 行有 @attribute 未列出的值：“{text}”。</translation>
    </message>
    <message>
        <source>Line {line} does not have one value for each @attribute: “{text}”.</source>
        <translation>第 {line} 行的值与 @attribute 的个数不符：“{text}”。</translation>
    </message>
    <message>
        <source>Line {line} is not valid ARFF: “{text}”.</source>
        <extracomment>The values of a nominal attribute.</extracomment>
        <translation>第 {line} 行不是有效的 ARFF：“{text}”。</translation>
    </message>
    <message>
        <source>The file is in ARFF format.</source>
        <translation>文件是 ARFF 格式。</translation>
    </message>
    <message>
        <source>On all {rows:,} rows</source>
        <translation>在全部 {rows:,} 个样本上</translation>
    </message>
    <message>
        <source>On {rows:,} test rows</source>
        <translation>在 {rows:,} 个测试样本上</translation>
    </message>
    <message>
        <source>In cross-validation, {rows:,} rows</source>
        <extracomment>With fewer rows than this, the confidence interval is shown instead of a second decimal. A sentence that defines the metric.</extracomment>
        <translation>交叉验证，{rows:,} 个样本</translation>
    </message>
    <message>
        <source>ν allows about {share}</source>
        <translation>ν 允许约 {share}</translation>
    </message>
    <message>
        <source>of {rows:,} rows</source>
        <translation>共 {rows:,} 个样本</translation>
    </message>
    <message>
        <source>Lowest score</source>
        <translation>最低得分</translation>
    </message>
    <message>
        <source>below 0 is an outlier</source>
        <translation>低于 0 即为离群点</translation>
    </message>
    <message>
        <source>95% interval: {low}–{high}</source>
        <translation>95% 区间：{low}–{high}</translation>
    </message>
    <message>
        <source>Accuracy</source>
        <extracomment>Point i predicts positive for every score above `thresholds[i]`. Whether one class is predicted above a threshold and the other below it. The true labels, encoded as their TargetType specifies. If `has_threshold`: the index of the positive class, and the score above which it is predicted. The 97.5th percentile of the standard normal distribution.</extracomment>
        <translation>识别率</translation>
    </message>
    <message>
        <source>Baseline</source>
        <translation>基线</translation>
    </message>
    <message>
        <source>always “{name}”</source>
        <translation>总猜“{name}”</translation>
    </message>
    <message>
        <source>weakest: “{name}”, {recall}</source>
        <translation>最弱：“{name}”，{recall}</translation>
    </message>
    <message>
        <source>equal error rate: {rate}</source>
        <translation>等错误率：{rate}</translation>
    </message>
    <message>
        <source>of the rows of “{name}”</source>
        <translation>占“{name}”的样本</translation>
    </message>
    <message>
        <source>of the other rows</source>
        <translation>占其余样本</translation>
    </message>
    <message>
        <source>The root of the mean squared error, in the label&apos;s units.</source>
        <translation>均方误差的平方根，单位与标签相同。</translation>
    </message>
    <message>
        <source>The share of the label&apos;s variance that the model explains.</source>
        <translation>标签的方差中被模型解释的比例。</translation>
    </message>
    <message>
        <source>95% interval</source>
        <translation>95% 置信区间</translation>
    </message>
    <message>
        <source>Always “{name}” would score</source>
        <translation>总是预测“{name}”的识别率</translation>
    </message>
    <message>
        <source>The one-line rule would score</source>
        <translation>一行规则的识别率</translation>
    </message>
    <message>
        <source>Within one move</source>
        <translation>误差不超过一步</translation>
    </message>
    <message>
        <source>Rows</source>
        <translation>样本数</translation>
    </message>
    <message>
        <source>Errors</source>
        <translation>错误数</translation>
    </message>
    <message>
        <source>Balanced accuracy</source>
        <translation>平衡识别率</translation>
    </message>
    <message>
        <source>Mean F1</source>
        <translation>平均 F1</translation>
    </message>
    <message>
        <source>True positives at zero false positives</source>
        <translation>零假正例时的真正例率</translation>
    </message>
    <message>
        <source>On the test rows</source>
        <translation>测试集表现</translation>
    </message>
    <message>
        <source>In cross-validation</source>
        <translation>交叉验证表现</translation>
    </message>
    <message>
        <source>on the tube&apos;s edge</source>
        <extracomment>A relative duality gap above this is reported with its cause. Indexed by SupportVectorStatus.</extracomment>
        <translation>在管道边缘</translation>
    </message>
    <message>
        <source>outside the tube</source>
        <translation>在管道之外</translation>
    </message>
    <message>
        <source>Tube, 2ε</source>
        <translation>管道宽度 2ε</translation>
    </message>
    <message>
        <source>in the label&apos;s units</source>
        <translation>单位与标签相同</translation>
    </message>
    <message>
        <source>in the features&apos; units</source>
        <translation>以特征的单位计</translation>
    </message>
    <message>
        <source>in scaled features</source>
        <translation>以归一化后的特征计</translation>
    </message>
    <message>
        <source>in the kernel&apos;s space</source>
        <translation>在核空间中</translation>
    </message>
    <message>
        <source>on the boundary</source>
        <translation>在边界上</translation>
    </message>
    <message>
        <source>outside it</source>
        <translation>在边界之外</translation>
    </message>
    <message>
        <source>Margin, ρ/‖w‖</source>
        <translation>间隔 ρ/‖w‖</translation>
    </message>
    <message>
        <source>Functional margin</source>
        <translation>函数间隔</translation>
    </message>
    <message>
        <source>A free support vector lies exactly on the margin or the tube&apos;s edge. A bounded one may violate it, and its α is at the upper bound.</source>
        <translation>自由支持向量恰在间隔或管道的边界上；达上界的可以越过边界，其 α 等于上界。</translation>
    </message>
    <message>
        <source>A row&apos;s slack ξ is how far it violates the margin or the tube.</source>
        <translation>样本的松弛变量 ξ 表示它越过间隔或管道边界多远。</translation>
    </message>
    <message>
        <source>This kernel is not positive semi-definite, so the margin and the objectives may not have their usual meaning.</source>
        <translation>此核函数不是半正定的，间隔和目标函数未必具有通常的含义。</translation>
    </message>
    <message>
        <source>The duality gap is {gap}: LIBSVM stops with a small residual slack, which C magnifies.</source>
        <translation>对偶间隙为 {gap}：LIBSVM 停止时松弛变量留有微小的残差，被 C 放大了。</translation>
    </message>
    <message>
        <source>The duality gap is at most {gap}, so no solution can be better by more than that.</source>
        <translation>对偶间隙不超过 {gap}，因此任何解都不会比它好出更多。</translation>
    </message>
    <message>
        <source>Decrease in {measure}</source>
        <translation>{measure}的下降</translation>
    </message>
    <message>
        <source>Increase in {measure}</source>
        <translation>{measure}的上升</translation>
    </message>
    <message>
        <source>Of {columns:,} columns, only the {count} in which the positive and negative support vectors differ most were shuffled.</source>
        <translation>在 {columns:,} 列中，只打乱了正负支持向量差别最大的 {count} 列。</translation>
    </message>
    <message>
        <source>Correlated columns substitute for each other, so each appears less important.</source>
        <translation>相关的列会互相替代，因而各自都显得不重要。</translation>
    </message>
    <message>
        <source>on the margin</source>
        <translation>在间隔边界上</translation>
    </message>
    <message>
        <source>inside the margin</source>
        <translation>在间隔之内</translation>
    </message>
    <message>
        <source>wrong side</source>
        <translation>在错误一侧</translation>
    </message>
    <message>
        <source>Margin, 2/‖w‖</source>
        <translation>间隔 2/‖w‖</translation>
    </message>
    <message>
        <source>{one} against {other}</source>
        <translation>{one} 对 {other}</translation>
    </message>
    <message>
        <source>the rest</source>
        <translation>其余</translation>
    </message>
    <message>
        <source>{count:,} of {rows:,}</source>
        <translation>{count:,} / {rows:,}</translation>
    </message>
    <message>
        <source>{free:,} free, {bounded:,} bounded</source>
        <translation>自由 {free:,} 个，达上界 {bounded:,} 个</translation>
    </message>
    <message>
        <source>on the wrong side: {count:,}</source>
        <translation>在错误一侧：{count:,} 个</translation>
    </message>
    <message>
        <source>Total slack, Σξ</source>
        <translation>松弛变量总量 Σξ</translation>
    </message>
    <message>
        <source>Bound on α</source>
        <translation>α 的上界</translation>
    </message>
    <message>
        <source>Measure</source>
        <translation>指标</translation>
    </message>
    <message>
        <source>Value</source>
        <translation>值</translation>
    </message>
    <message>
        <source>Objectives</source>
        <translation>目标函数</translation>
    </message>
    <message>
        <source>bounded</source>
        <translation>达上界</translation>
    </message>
    <message>
        <source>free</source>
        <translation>自由</translation>
    </message>
    <message>
        <source>Kind</source>
        <translation>类型</translation>
    </message>
    <message>
        <source>Where</source>
        <translation>位置</translation>
    </message>
    <message>
        <source>Support vectors, the most slack first</source>
        <translation>支持向量（松弛变量大的在前）</translation>
    </message>
    <message>
        <source>Margin</source>
        <extracomment>What to try in the scene. Whether the lesson opens in the 3D view.</extracomment>
        <translation>间隔</translation>
    </message>
    <message>
        <source>Slack</source>
        <translation>松弛变量</translation>
    </message>
    <message>
        <source>Kernel</source>
        <translation>核函数</translation>
    </message>
    <message>
        <source>Cross-validation accuracy</source>
        <translation>交叉验证识别率</translation>
    </message>
    <message>
        <source>Training rows</source>
        <extracomment>The run&apos;s hyperparameters, through which the curve passes.
----------
The ticks in each decade, and the maximum number of decades for which all of them fit. The error count of the run&apos;s final model, if it differs from that of the last round.</extracomment>
        <translation>训练样本</translation>
    </message>
    <message>
        <source>Labels</source>
        <translation>标签</translation>
    </message>
    <message>
        <source>The prediction is a number in the units of:</source>
        <translation>预测值是一个数，单位与下列标签相同：</translation>
    </message>
    <message>
        <source>A positive decision value means label {label}.</source>
        <translation>决策值为正表示标签 {label}。</translation>
    </message>
    <message>
        <source>Features</source>
        <extracomment>Unnamed features are listed only up to this count.
----------
Encoded and scaled.</extracomment>
        <translation>特征</translation>
    </message>
    <message>
        <source>value     {score:.6g}</source>
        <translation>数值        {score:.6g}</translation>
    </message>
    <message>
        <source>label     {number}   ({name}; the app shows the score {score:.4f})</source>
        <translation>标签        {number}   （{name}；应用中显示的得分为 {score:.4f}）</translation>
    </message>
    <message>
        <source>The decision threshold is included: {offset!r} was added to rho.</source>
        <translation>已计入决策阈值：rho 加上了 {offset!r}。</translation>
    </message>
    <message>
        <source>features  {values}</source>
        <translation>特征        {values}</translation>
    </message>
    <message>
        <source>Worked example</source>
        <translation>计算示例</translation>
    </message>
    <message>
        <source>Support vectors</source>
        <translation>支持向量</translation>
    </message>
    <message>
        <source>Positive class</source>
        <translation>正类</translation>
    </message>
    <message>
        <source>Threshold</source>
        <translation>阈值</translation>
    </message>
    <message>
        <source>Time taken</source>
        <translation>用时</translation>
    </message>
    <message>
        <source>Cross-validation accuracy at 0</source>
        <translation>阈值为 0 时的交叉验证识别率</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Target</source>
        <translation>目标</translation>
    </message>
    <message>
        <source>Draw against win, or moves to mate.</source>
        <translation>区分和棋与胜局，或预测将杀步数。</translation>
    </message>
    <message>
        <source>Feature set</source>
        <translation>特征集</translation>
    </message>
    <message>
        <source>Scaling</source>
        <translation>归一化</translation>
    </message>
    <message>
        <source>Learnt from the training rows alone. By default a z-score, except for wide, sparse rows.</source>
        <translation>只根据训练行确定。默认使用 z 分数，宽而稀疏的数据除外。</translation>
    </message>
    <message>
        <source>at random</source>
        <translation>随机选取</translation>
    </message>
    <message>
        <source>the first ones</source>
        <translation>最前面的行</translation>
    </message>
    <message>
        <source>in order</source>
        <translation>按顺序</translation>
    </message>
    <message>
        <source>By default 5,000 rows of an endgame, or 80% of a file. Active learning selects at most 5,000.</source>
        <translation>默认取残局的 5,000 行，或文件的 80%。主动学习最多选取 5,000 行。</translation>
    </message>
    <message>
        <source>Which rows train</source>
        <translation>训练行的选法</translation>
    </message>
    <message>
        <source>Train on random rows, or add rows in rounds: those nearest the decision boundary (uncertainty sampling), or misclassified rows until none is left. The latter uses all rows, which leaves no test set.</source>
        <translation>随机取样，或逐轮加入样本：最靠近决策边界的行（不确定性采样），或错分的行，直到不再出错。后者会用到全部行，因此不留测试集。</translation>
    </message>
    <message>
        <source>Rows to search on</source>
        <translation>搜索所用行数</translation>
    </message>
    <message>
        <source>Search on a subsample of this size, then refit the best cell to all training rows.</source>
        <translation>在这一大小的子样本上搜索，再用全部训练行重新拟合最佳格点。</translation>
    </message>
    <message>
        <source>all</source>
        <translation>全部</translation>
    </message>
    <message>
        <source>Type of SVM</source>
        <translation>SVM 类型</translation>
    </message>
    <message>
        <source>Each has its own default grid.</source>
        <translation>每种核函数都有自己的默认网格。</translation>
    </message>
    <message>
        <source>Degree</source>
        <translation>次数</translation>
    </message>
    <message>
        <source>The power of the polynomial kernel; by default 3.</source>
        <translation>多项式核的次数，默认为 3。</translation>
    </message>
    <message>
        <source>coef0</source>
        <translation>coef0</translation>
    </message>
    <message>
        <source>The kernel&apos;s constant; by default +1 for polynomial and -1 for sigmoid.</source>
        <translation>核函数的常数项；多项式核默认为 +1，Sigmoid 核默认为 -1。</translation>
    </message>
    <message>
        <source>Class weights</source>
        <translation>类别权重</translation>
    </message>
    <message>
        <source>The number of cross-validation folds. Each in turn validates a model fitted to the others.</source>
        <translation>交叉验证的折数。每一折轮流验证用其余各折拟合的模型。</translation>
    </message>
    <message>
        <source>Score the winner again, with one fold for each row.</source>
        <translation>用每行一折的方式再次评估最优格。</translation>
    </message>
    <message>
        <source>to suit the class weights</source>
        <translation>随类别权重而定</translation>
    </message>
    <message>
        <source>Best cell by</source>
        <translation>选优指标</translation>
    </message>
    <message>
        <source>The score over all folds&apos; rows together. By default accuracy, weighted as the classes are.</source>
        <translation>在所有折的行上合并计算的得分。默认为按类别权重加权的识别率。</translation>
    </message>
    <message>
        <source>Solver</source>
        <translation>求解器</translation>
    </message>
    <message>
        <source>{option} has no effect with {kernel}: leave it out, or choose another kernel.</source>
        <translation>{option} 对 {kernel} 不起作用：请去掉它，或另选一个核。</translation>
    </message>
    <message>
        <source>Seed</source>
        <translation>随机种子</translation>
    </message>
    <message>
        <source>By default C-SVC for classes, and ε-SVR for a continuous target.</source>
        <translation>默认情况下，分类用 C-SVC，回归用 ε-SVR。</translation>
    </message>
    <message>
        <source>Multi-class</source>
        <translation>多分类</translation>
    </message>
    <message>
        <source>A binary classifier for each pair of classes, one for each class, or one joint optimization.</source>
        <translation>每两个类别一个二分类器、每个类别一个，或联合优化。</translation>
    </message>
    <message>
        <source>Folds</source>
        <extracomment>The ranges that override the task&apos;s defaults, by hyperparameter name. Each hyperparameter is an option.</extracomment>
        <translation>折数</translation>
    </message>
    <message>
        <source>Fine grid</source>
        <translation>细网格</translation>
    </message>
    <message>
        <source>yes</source>
        <translation>是</translation>
    </message>
    <message>
        <source>no</source>
        <translation>否</translation>
    </message>
    <message>
        <source>{share} of {rows:,} rows are outliers</source>
        <translation>{rows:,} 个样本中 {share} 为离群点</translation>
    </message>
    <message>
        <source>{figure} on {rows:,} test rows</source>
        <translation>{rows:,} 个测试样本上 {figure}</translation>
    </message>
    <message>
        <source>{figure} in cross-validation</source>
        <translation>交叉验证 {figure}</translation>
    </message>
    <message>
        <source>Normal class</source>
        <translation>正常类别</translation>
    </message>
    <message>
        <source>Cross-validation {measure}</source>
        <translation>交叉验证{measure}</translation>
    </message>
    <message>
        <source>Leave-one-out {measure}</source>
        <translation>留一法{measure}</translation>
    </message>
    <message>
        <source>Share of training rows</source>
        <translation>占训练样本的比例</translation>
    </message>
    <message>
        <source>Training rows, at most</source>
        <translation>训练行数上限</translation>
    </message>
    <message>
        <source>CV {measure}</source>
        <translation>交叉验证{measure}</translation>
    </message>
    <message>
        <source>On all rows</source>
        <translation>在全部样本上</translation>
    </message>
    <message>
        <source>{figure}, {checked}</source>
        <translation>{figure}，{checked}</translation>
    </message>
    <message>
        <source>Kernels</source>
        <translation>核函数</translation>
    </message>
    <message>
        <source>± between folds</source>
        <translation>折间波动 ±</translation>
    </message>
    <message>
        <source>Best cell</source>
        <translation>最优格点</translation>
    </message>
    <message>
        <source>Partial score</source>
        <translation>部分得分</translation>
    </message>
    <message>
        <source>Settings</source>
        <extracomment>The form&apos;s settings when it was last in sync with the current run, and when Train was last pressed.</extracomment>
        <translation>设置</translation>
    </message>
    <message>
        <source>Setting</source>
        <translation>设置项</translation>
    </message>
    <message>
        <source>TP rate at zero FP</source>
        <translation>零假正例时的真正例率</translation>
    </message>
    <message>
        <source>By class</source>
        <translation>各类别</translation>
    </message>
    <message>
        <source>Classes</source>
        <translation>类别</translation>
    </message>
    <message>
        <source>Residual</source>
        <translation>残差</translation>
    </message>
    <message>
        <source>Class</source>
        <translation>类别</translation>
    </message>
    <message>
        <source>Precision</source>
        <translation>精确率</translation>
    </message>
    <message>
        <source>Recall</source>
        <translation>召回率</translation>
    </message>
    <message>
        <source>Confusion matrix</source>
        <extracomment>In line heights. A cause table that is wider than this takes some of the matrix&apos;s width. Emitted with the true and the predicted class index.</extracomment>
        <translation>混淆矩阵</translation>
    </message>
    <message>
        <source>True class / predicted class</source>
        <translation>真实类别 / 预测类别</translation>
    </message>
    <message>
        <source>Predicted {name}</source>
        <extracomment>With more points than this, a vector file contains them as one raster image. The name of the regression target. The index, in `evaluation`, of the row to highlight.</extracomment>
        <translation>{name}的预测值</translation>
    </message>
    <message>
        <source>True {name}</source>
        <translation>{name}的真实值</translation>
    </message>
    <message>
        <source>tube of ε = {width}: {share:.0%} of the rows</source>
        <translation>ε = {width} 的管道：含 {share:.0%} 的样本</translation>
    </message>
    <message>
        <source>Score</source>
        <translation>得分</translation>
    </message>
    <message>
        <source>Rows by their score</source>
        <translation>按得分排列的样本</translation>
    </message>
    <message>
        <source>Rank</source>
        <translation>名次</translation>
    </message>
    <message>
        <source>Folds run</source>
        <translation>已算折数</translation>
    </message>
    <message>
        <source>Iteration limit</source>
        <translation>迭代上限</translation>
    </message>
    <message>
        <source>Each fold at {cell}</source>
        <extracomment>The intensity used when all candidates have the same score. The score gaps of the finished candidates. An end of the scale that is not among them is a partial score. A panel&apos;s left, right, top and bottom margins in inches. A layout engine would double the cost of a live plot. The minimum side of a panel that has tick labels. A corner is labelled as underfitting or overfitting only if its intensity is below this. The candidate whose results are displayed, if it may differ from the best. Whether each cell is labelled with its score. See `build_panels`.</extracomment>
        <translation>{cell} 时各折的结果</translation>
    </message>
    <message>
        <source>Grid</source>
        <translation>网格</translation>
    </message>
    <message>
        <source>underfitting</source>
        <translation>欠拟合</translation>
    </message>
    <message>
        <source>overfitting</source>
        <translation>过拟合</translation>
    </message>
    <message>
        <source>Fold</source>
        <translation>折</translation>
    </message>
    <message>
        <source>some folds only</source>
        <translation>仅运行了部分折</translation>
    </message>
    <message>
        <source>iteration limit</source>
        <translation>达到迭代上限</translation>
    </message>
    <message>
        <source>ν is infeasible</source>
        <translation>ν 不可行</translation>
    </message>
    <message>
        <source>Position</source>
        <translation>局面</translation>
    </message>
    <message>
        <source>True</source>
        <translation>真实</translation>
    </message>
    <message>
        <source>SVM</source>
        <translation>SVM</translation>
    </message>
    <message>
        <source>Line</source>
        <extracomment>A residual is marked as an error if its magnitude exceeds this multiple of the test RMSE. The run&apos;s model, with the trial threshold if one is set. The predicted class index or target value of each row. The score of each row, or NaN if the model cannot predict it. Whether the query is a single typed row. Its title summarizes the predictions. The index of the query row in each table row. Whether each query row has a label that differs from its prediction. The index of the table&apos;s prediction column.</extracomment>
        <translation>行号</translation>
    </message>
    <message>
        <source>Data</source>
        <extracomment>A history cell&apos;s displayed value and its sort key. Cells whose key is None sort last in both directions. The index of the history&apos;s optional metric column. The optional metrics for which a lower value is better.
----------
Advanced options that have been shown. They stay visible when they are reset to their defaults.</extracomment>
        <translation>数据</translation>
    </message>
    <message>
        <source>Comparison</source>
        <translation>对比</translation>
    </message>
    <message>
        <source>Average precision</source>
        <translation>平均精确率</translation>
    </message>
    <message>
        <source>Log loss</source>
        <extracomment>The fold of each training row, or NEVER_HELD_OUT or NOT_SEARCHED, which are negative. The candidate that was refitted. Whether the user selected that candidate, rather than a finished search. That candidate&apos;s leave-one-out results, if `settings.loo_winner` is set. That candidate&apos;s out-of-fold predictions for the training rows that have a fold. None unless the training rows were selected by active learning. The files that `dataset` was read from.</extracomment>
        <translation>对数损失</translation>
    </message>
    <message>
        <source>Seconds</source>
        <translation>秒数</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Date</source>
        <translation>日期</translation>
    </message>
    <message>
        <source>Test</source>
        <translation>测试</translation>
    </message>
    <message>
        <source>CV</source>
        <translation>交叉验证</translation>
    </message>
    <message>
        <source>cannot be opened</source>
        <translation>无法打开</translation>
    </message>
    <message>
        <source>Runs</source>
        <translation>训练记录</translation>
    </message>
    <message>
        <source>checked: {figure}</source>
        <translation>全部核对：{figure}</translation>
    </message>
    <message>
        <source>{share:.1%} outliers</source>
        <translation>{share:.1%} 为离群点</translation>
    </message>
    <message>
        <source>{cell}, with {score}</source>
        <translation>{cell}，结果为 {score}</translation>
    </message>
    <message>
        <source>{cell}, with {score} in cross-validation</source>
        <translation>{cell}，交叉验证结果为 {score}</translation>
    </message>
    <message>
        <source>No fit: {reason}.</source>
        <translation>无法拟合：{reason}。</translation>
    </message>
    <message>
        <source>{score} over all folds</source>
        <translation>全部各折：{score}</translation>
    </message>
    <message>
        <source>Partial score: {score}</source>
        <translation>部分得分：{score}</translation>
    </message>
    <message>
        <source>{score} over only {count:,} of {total:,} folds</source>
        <translation>{score}（仅 {total:,} 折中的 {count:,} 折）</translation>
    </message>
    <message>
        <source>Folds: {scores}</source>
        <translation>各折：{scores}</translation>
    </message>
    <message>
        <source>A fit ended at LIBSVM&apos;s iteration limit.</source>
        <translation>有一次拟合达到了 LIBSVM 的迭代上限。</translation>
    </message>
    <message>
        <source>The best cell lies on the grid&apos;s edge in {axes}, so a wider range may do better.</source>
        <extracomment>A classifier overfits if it exceeds all three: the fraction of training rows that are support vectors, the training accuracy, and the amount by which that exceeds the cross-validation accuracy. The training accuracy is estimated on at most this many rows, which bounds its cost. A model is weak if it reduces the baseline&apos;s error rate, or its squared error, by less than this fraction. A class is rare if the largest class exceeds its size by this factor. The recall of a class with fewer rows than this is too noisy to report.</extracomment>
        <translation>最佳格点位于 {axes} 范围的边缘，扩大范围可能会更好。</translation>
    </message>
    <message>
        <source>The best cell lies on the fine grid&apos;s edge in {axes}; beyond it the search was coarse.</source>
        <translation>最佳格点位于细网格 {axes} 范围的边缘，再往外只做过粗搜索。</translation>
    </message>
    <message>
        <source>“{name}” alone predicts the label, which suggests target leakage. If it is unknown when predicting, give {option}.</source>
        <translation>仅凭“{name}”就能预测标签，可能存在目标泄漏。若预测时无法得知该列，请指定 {option}。</translation>
    </message>
    <message>
        <source>The {kernel} kernel was not compared, as the data exceeds its row limit.</source>
        <translation>数据超过了 {kernel} 核的行数上限，因此它没有参加比较。</translation>
    </message>
    <message>
        <source>{count:,} test rows have the same values as a training row, which can inflate the scores.</source>
        <translation>有 {count:,} 个测试样本与某个训练样本完全相同，得分可能因此偏高。</translation>
    </message>
    <message>
        <source>The model misses most of the class “{name}”: its recall in cross-validation is {recall}.</source>
        <translation>模型漏掉了类别“{name}”的大部分样本：交叉验证的召回率只有 {recall}。</translation>
    </message>
    <message>
        <source> and </source>
        <translation> 和 </translation>
    </message>
    <message>
        <source>A fit of this cell ended at LIBSVM&apos;s iteration limit, so it is not exact; try a smaller C.</source>
        <translation>此格点有一次拟合达到了 LIBSVM 的迭代上限，结果并不精确；请尝试更小的 C。</translation>
    </message>
    <message>
        <source>Cells that could not be fitted: {count:,}. {first}</source>
        <translation>无法拟合的格点：{count:,} 个。{first}</translation>
    </message>
    <message>
        <source>This cell was picked; it is not the winner of a finished search.</source>
        <translation>此格点是手动选的，并非完整搜索得到的最佳格点。</translation>
    </message>
    <message>
        <source>Chess pieces by Colin M.L. Burnett. King-Rook vs. King data set by Michael Bain and Arthur van Hoff.</source>
        <translation>棋子图案由 Colin M.L. Burnett 绘制。King-Rook vs. King 数据集由 Michael Bain 和 Arthur van Hoff 创建。</translation>
    </message>
    <message>
        <source>The model overfits: {fraction} of the training rows are support vectors, and its accuracy is about {training} in training but {validation} in cross-validation.</source>
        <translation>模型过拟合：{fraction} 的训练行是支持向量，训练识别率约为 {training}，而交叉验证识别率只有 {validation}。</translation>
    </message>
    <message>
        <source>In cross-validation the model scores {score:.1%}, little or no better than the baseline: always “{name}” would score {baseline:.1%}.</source>
        <translation>模型在交叉验证中的识别率为 {score:.1%}，比基线好不了多少：总是回答“{name}”即可得到 {baseline:.1%}。</translation>
    </message>
    <message>
        <source>In cross-validation R² is {r2:.2f}: little or no better than the baseline, which is always the mean.</source>
        <translation>交叉验证的 R² 为 {r2:.2f}：比总是回答均值的基线好不了多少。</translation>
    </message>
    <message>
        <source>The errors are smaller than ε, so the width of the tube is what limits the model.</source>
        <translation>误差小于 ε，限制模型的是管道的宽度。</translation>
    </message>
    <message>
        <source>Try {options}.</source>
        <translation>可以试试 {options}。</translation>
    </message>
    <message>
        <source>King and rook against king</source>
        <extracomment>The column indices of an array of positions. Whether its data, and so its models, include White to move. With a rook, White to move always wins.</extracomment>
        <translation>王车对单王</translation>
    </message>
    <message>
        <source>King and pawn against king</source>
        <translation>王兵对单王</translation>
    </message>
    <message>
        <source>King and queen against king</source>
        <translation>王后对单王</translation>
    </message>
    <message>
        <source>draw: only the kings are left</source>
        <extracomment>&quot;draw&quot;, then White&apos;s moves to mate, spelt as in the UCI file, up to the longest mate in KPK.</extracomment>
        <translation>和棋：只剩双王</translation>
    </message>
    <message>
        <source>draw: stalemate</source>
        <translation>和棋：逼和</translation>
    </message>
    <message>
        <source>draw with best play</source>
        <translation>正确应对则和棋</translation>
    </message>
    <message>
        <source>draw: the rook falls</source>
        <translation>和棋：车被吃</translation>
    </message>
    <message>
        <source>draw: the pawn falls</source>
        <translation>和棋：兵被吃</translation>
    </message>
    <message>
        <source>draw: the queen falls</source>
        <translation>和棋：后被吃</translation>
    </message>
    <message>
        <source>mate in {moves}</source>
        <translation>{moves} 步杀</translation>
    </message>
    <message>
        <source>stalemate</source>
        <extracomment>The identifier in JSON output. Source texts for `tr`. The English `display_name` also appears in JSON output. Whether its positions are draws.</extracomment>
        <translation>逼和</translation>
    </message>
    <message>
        <source>the rook can be taken</source>
        <extracomment>A position&apos;s cause is the first of its endgame&apos;s causes whose condition and outcome match. The last cause of each outcome is unconditional.</extracomment>
        <translation>车可被吃掉</translation>
    </message>
    <message>
        <source>The rook stands next to the black king, and its own king does not guard it.</source>
        <translation>车紧挨着黑王，且没有白王保护。</translation>
    </message>
    <message>
        <source>checkmate</source>
        <translation>将杀</translation>
    </message>
    <message>
        <source>Black is in check, and has no move.</source>
        <translation>黑方被将军，且无棋可走。</translation>
    </message>
    <message>
        <source>the rook is protected</source>
        <translation>车有保护</translation>
    </message>
    <message>
        <source>The rook stands next to the black king, but its own king guards it.</source>
        <translation>车紧挨着黑王，但有白王保护。</translation>
    </message>
    <message>
        <source>almost stalemate</source>
        <translation>几乎逼和</translation>
    </message>
    <message>
        <source>Black is not in check, and has just one move.</source>
        <translation>黑方未被将军，且只有一步可走。</translation>
    </message>
    <message>
        <source>the rook is just out of reach</source>
        <translation>黑王差一步够到车</translation>
    </message>
    <message>
        <source>the rook is far away</source>
        <translation>车离得很远</translation>
    </message>
    <message>
        <source>The side to move has no legal move and is not in check.</source>
        <translation>轮到走棋的一方没有合法着法，且未被将军。</translation>
    </message>
    <message>
        <source>The rook is two squares from the black king.</source>
        <translation>车与黑王相距两格。</translation>
    </message>
    <message>
        <source>The rook is three or more squares from the black king.</source>
        <translation>车与黑王相距三格或更远。</translation>
    </message>
    <message>
        <source>the pawn can be taken</source>
        <translation>兵可被吃掉</translation>
    </message>
    <message>
        <source>Black is to move, and only the black king is next to the pawn.</source>
        <translation>轮到黑方走，且只有黑王紧挨着兵。</translation>
    </message>
    <message>
        <source>the pawn falls</source>
        <translation>兵保不住</translation>
    </message>
    <message>
        <source>Counting the move, the black king can reach the pawn before the white king can guard it.</source>
        <translation>算上先走权，黑王能在白王赶来保护之前到达兵的位置。</translation>
    </message>
    <message>
        <source>a rook&apos;s pawn</source>
        <translation>边兵</translation>
    </message>
    <message>
        <source>The pawn is on the edge, where a king has only one side to help from.</source>
        <translation>兵在边线上，王只能从一侧支援。</translation>
    </message>
    <message>
        <source>Black has the opposition</source>
        <translation>黑方占据对王</translation>
    </message>
    <message>
        <source>The kings face each other with one square between them, and White must move.</source>
        <translation>两王隔一格相对，且轮到白方走。</translation>
    </message>
    <message>
        <source>the king blocks the pawn</source>
        <translation>王挡住了兵</translation>
    </message>
    <message>
        <source>The black king stands on the pawn&apos;s file, ahead of it.</source>
        <translation>黑王站在兵所在的直线上，位于兵的前方。</translation>
    </message>
    <message>
        <source>the king gets back in time</source>
        <translation>王及时回防</translation>
    </message>
    <message>
        <source>Any other draw: the black king is not in the pawn&apos;s way yet, but cannot be kept out.</source>
        <translation>其他和棋：黑王尚未挡在兵前，但白方拦不住它。</translation>
    </message>
    <message>
        <source>the king is outside the square</source>
        <translation>王在方形区之外</translation>
    </message>
    <message>
        <source>Counting the move and the double step, the black king is too far to catch the pawn.</source>
        <translation>算上先走权和兵进两格，黑王离得太远，追不上兵。</translation>
    </message>
    <message>
        <source>White holds a key square</source>
        <translation>白王占据关键格</translation>
    </message>
    <message>
        <source>The white king stands on a key square, from which it can escort the pawn to promotion.</source>
        <translation>白王站在关键格上，可以护送兵升变。</translation>
    </message>
    <message>
        <source>Any other win: White reaches no key square first, and has to outflank the king or gain a tempo.</source>
        <translation>其他胜局：白王抢不到任何关键格，须迂回或争得一先。</translation>
    </message>
    <message>
        <source>White has the opposition</source>
        <translation>白方占据对王</translation>
    </message>
    <message>
        <source>The kings face each other with one square between them, and Black must move.</source>
        <translation>两王隔一格相对，且轮到黑方走。</translation>
    </message>
    <message>
        <source>White is nearer a key square</source>
        <translation>白王离关键格更近</translation>
    </message>
    <message>
        <source>Counting the move, the white king is nearer to a key square than the black king is.</source>
        <translation>算上先走权，白王比黑王离某个关键格更近。</translation>
    </message>
    <message>
        <source>White wins by a manoeuvre</source>
        <translation>白方迂回取胜</translation>
    </message>
    <message>
        <source>The FEN does not say who is to move: add w or b after the pieces.</source>
        <extracomment>The squares of the strong side&apos;s king, its piece, and the lone king. The colour that has the piece.</extracomment>
        <translation>FEN 没有说明轮到谁走：请在棋子位置后加上 w 或 b。</translation>
    </message>
    <message>
        <source>“{text}” is not a FEN.</source>
        <translation>“{text}”不是 FEN。</translation>
    </message>
    <message>
        <source>Game {number} (line {line}): {problem}</source>
        <translation>第 {number} 局（第 {line} 行）：{problem}</translation>
    </message>
    <message>
        <source>{move} is ambiguous.</source>
        <extracomment>The game&apos;s ordinal in the file and its first line, both counted from 1. The main line&apos;s moves, in standard algebraic notation (SAN). The syntax error that follows those moves, if any.</extracomment>
        <translation>{move} 有歧义。</translation>
    </message>
    <message>
        <source>The variant “{name}” is not supported.</source>
        <translation>不支持变体“{name}”。</translation>
    </message>
    <message>
        <source>The tag “{name}” is malformed.</source>
        <translation>标签“{name}”的格式不正确。</translation>
    </message>
    <message>
        <source>A closing parenthesis has no matching variation.</source>
        <translation>有一个右括号没有对应的变着。</translation>
    </message>
    <message>
        <source>A comment is not closed.</source>
        <translation>有一条注释没有结束。</translation>
    </message>
    <message>
        <source>“{text}” follows the result.</source>
        <translation>结果之后还有“{text}”。</translation>
    </message>
    <message>
        <source>A variation is not closed.</source>
        <translation>有一个变着没有结束。</translation>
    </message>
    <message>
        <source>The position must have two kings and one rook or one pawn, and nothing else.</source>
        <translation>局面中只能有两个王，以及一个车或一个兵。</translation>
    </message>
    <message>
        <source>Two pieces stand on one square.</source>
        <translation>两个棋子在同一格上。</translation>
    </message>
    <message>
        <source>The kings cannot stand next to each other.</source>
        <translation>两个王不能相邻。</translation>
    </message>
    <message>
        <source>A pawn cannot stand on the first or the last rank.</source>
        <translation>兵不能位于第一或第八横线。</translation>
    </message>
    <message>
        <source>Black is in check, so it cannot be White&apos;s move.</source>
        <translation>黑方正被将军，不可能轮到白方走棋。</translation>
    </message>
    <message>
        <source>White is in check, so it cannot be Black&apos;s move.</source>
        <translation>白方正被将军，不可能轮到黑方走棋。</translation>
    </message>
    <message>
        <source>{option} and the presets that use it are for chess positions, and this data is a plain table.</source>
        <translation>{option} 以及使用它的预设只适用于棋局，而这份数据是普通表格。</translation>
    </message>
    <message>
        <source>There is no format “{name}”; choose from {choices}.</source>
        <extracomment>The module that defines `write_export(run, path, ...)` for each format, by format name. The formats that support each flag of `export_run`. The fields of ReportOptions apply only to a report.</extracomment>
        <translation>没有“{name}”这种格式；可选：{choices}。</translation>
    </message>
    <message>
        <source>{option} applies only to these formats: {names}.</source>
        <translation>{option} 只适用于这些格式：{names}。</translation>
    </message>
    <message>
        <source>The model&apos;s support vectors are training rows: share it only as you would share the data.</source>
        <translation>模型的支持向量就是训练样本：分享模型时，请像分享数据一样谨慎。</translation>
    </message>
    <message>
        <source>{path} already contains “{name}”, which this app did not export; choose another directory.</source>
        <extracomment>An export&apos;s README mentions in backticks exactly those of these files that the export has.</extracomment>
        <translation>{path} 中已有并非本程序导出的“{name}”；请另选目录。</translation>
    </message>
    <message>
        <source>LIBSVM&apos;s model file has no {kernel} kernel; export this model as ONNX.</source>
        <translation>LIBSVM 的模型文件不支持{kernel}核；请将此模型导出为 ONNX。</translation>
    </message>
    <message>
        <source>LIBSVM&apos;s model file cannot hold “{scheme}”; export this model as ONNX.</source>
        <translation>LIBSVM 的模型文件无法表示“{scheme}”；请将此模型导出为 ONNX。</translation>
    </message>
    <message>
        <source>Test rows</source>
        <translation>测试样本</translation>
    </message>
    <message>
        <source>Results</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>Grid search</source>
        <translation>网格搜索</translation>
    </message>
    <message>
        <source>Comments</source>
        <extracomment>Up to this many classes, the confusion matrix and the per-class metrics are side by side. A score curve that is not cached is omitted if its estimated computation time exceeds its budget.</extracomment>
        <translation>评述</translation>
    </message>
    <message>
        <source>Method</source>
        <translation>方法</translation>
    </message>
    <message>
        <source>Runs compared</source>
        <translation>训练记录对比</translation>
    </message>
    <message>
        <source>Under- and overfitting</source>
        <translation>欠拟合与过拟合</translation>
    </message>
    <message>
        <source>Appendix: the model&apos;s input</source>
        <translation>附录：模型的输入</translation>
    </message>
    <message>
        <source>en</source>
        <translation>zh-CN</translation>
    </message>
    <message>
        <source>Rows checked</source>
        <translation>核对的行</translation>
    </message>
    <message>
        <source>The model&apos;s {measure} is {training} on its own training rows, and {validation} in cross-validation.</source>
        <translation>模型的{measure}在训练样本上为 {training}，在交叉验证中为 {validation}。</translation>
    </message>
    <message>
        <source>Predicted against true</source>
        <translation>预测值与真实值</translation>
    </message>
    <message>
        <source>Residuals</source>
        <translation>残差</translation>
    </message>
    <message>
        <source>Outliers</source>
        <translation>离群点</translation>
    </message>
    <message>
        <source>Precision and recall</source>
        <translation>精确率与召回率</translation>
    </message>
    <message>
        <source>Calibration</source>
        <extracomment>A calibration plot has fewer bins below `_SMALL_SAMPLE_ROW_COUNT` rows. Shape (rows of `evaluation`, classes). The class whose probability is plotted, or None for each row&apos;s most probable class.</extracomment>
        <translation>概率校准</translation>
    </message>
    <message>
        <source>ROC and other curves</source>
        <translation>ROC 及其他曲线</translation>
    </message>
    <message>
        <source>Active learning</source>
        <extracomment>Emitted when the user switches between the active learning curve and the heatmap.</extracomment>
        <translation>主动学习</translation>
    </message>
    <message>
        <source>Feature importance</source>
        <translation>特征重要性</translation>
    </message>
    <message>
        <source>Errors by cause</source>
        <translation>按原因统计的错误</translation>
    </message>
    <message>
        <source>These scores and curves ignore the custom decision threshold.</source>
        <translation>这些得分和曲线不考虑自定义的决策阈值。</translation>
    </message>
    <message>
        <source>Importance</source>
        <translation>重要性</translation>
    </message>
    <message>
        <source>Weights</source>
        <translation>权重</translation>
    </message>
    <message>
        <source>The model has {count:,} binary classifiers. This is the first, {name}.</source>
        <translation>模型由 {count:,} 个二分类器组成，这里是第一个：{name}。</translation>
    </message>
    <message>
        <source>Duality</source>
        <translation>对偶</translation>
    </message>
    <message>
        <source>The most outlying rows</source>
        <translation>最离群的样本</translation>
    </message>
    <message>
        <source>The worst errors</source>
        <translation>最严重的错误</translation>
    </message>
    <message>
        <source>The model is right on every test row.</source>
        <translation>模型在所有测试样本上都预测正确。</translation>
    </message>
    <message>
        <source>The model was {checked}, and is right on every one.</source>
        <translation>模型{checked}，无一出错。</translation>
    </message>
    <message>
        <source>{name}: {meaning}</source>
        <translation>{name}：{meaning}</translation>
    </message>
    <message>
        <source>To repeat this run</source>
        <translation>重现本次训练</translation>
    </message>
    <message>
        <source>the side with the rook is to move</source>
        <translation>轮到有车一方走棋</translation>
    </message>
    <message>
        <source>Black must now be to move: the model knows no other positions.</source>
        <translation>此时必须轮到黑方走棋：模型不认识其他局面。</translation>
    </message>
    <message>
        <source>If Black has the piece, swap the colours and the side to move, and mirror the ranks.</source>
        <translation>如果是黑方多子，则交换双方颜色和走棋方，并上下翻转棋盘。</translation>
    </message>
    <message>
        <source>Compute the features below from the folded position.</source>
        <translation>由折叠后的局面计算下列特征。</translation>
    </message>
    <message>
        <source>The model knows one mirror image of each position. The app folds a position onto it, and so must you:</source>
        <translation>模型只认识每个局面的一种镜像。应用会把局面折叠到这种镜像上，你也必须这样做：</translation>
    </message>
    <message>
        <source>From a position to the input</source>
        <translation>从局面到输入</translation>
    </message>
    <message>
        <source>position</source>
        <translation>原局面</translation>
    </message>
    <message>
        <source>folded</source>
        <translation>折叠后</translation>
    </message>
    <message>
        <source>White to move</source>
        <translation>白方走棋</translation>
    </message>
    <message>
        <source>Black to move</source>
        <extracomment>If a game has left the solved endgames, this is its last position within them. The endgame whose model is used. KQK has no model, so after a promotion a game keeps that of KPK. The last displayed node and its position. Play mode resumes there if the position is unchanged.</extracomment>
        <translation>黑方走棋</translation>
    </message>
    <message>
        <source>Exact: {result}</source>
        <translation>精确结果：{result}</translation>
    </message>
    <message>
        <source>Cannot write {path}: it is a directory.</source>
        <extracomment>Windows cannot replace or delete a file that is read-only, or open in any program. These add up to enough time for a virus scanner, or another window that reads the history, to close a file.</extracomment>
        <translation>无法写入 {path}：它是一个目录。</translation>
    </message>
    <message>
        <source>Cannot write {path}: it is read-only, or open in another program.</source>
        <translation>无法写入 {path}：文件为只读，或已在其他程序中打开。</translation>
    </message>
    <message>
        <source>Cannot write {path}: {reason}.</source>
        <translation>无法写入 {path}：{reason}。</translation>
    </message>
    <message>
        <source>the kernel&apos;s values overflow; scale the features, or lower γ or the degree</source>
        <extracomment>Each label is the index of a class. Each label is a float64, and there are no classes. The samples are unlabeled. Each label is 0, an index into UNLABELED_CLASSES. The classes that a model trained on unlabeled samples predicts. One variable per sample. One variable per sample for each edge of the ε-tube. As for ε-SVR, with a separate equality constraint and bias for each edge. A pair of variables for each sample and each class other than its own. LIBSVM&apos;s `svm_type`, as an integer and as the name in its model file. Whether the default grid is independent of the data. Whether the dual coefficients sum to 0, so that adding a constant to the kernel does not change the solution. Whether decision values are calibrated to probabilities. The untranslated reason for a fit that is not finite, or is numerical noise. Run files store it.</extracomment>
        <translation>核函数的值溢出；请缩放特征，或降低 γ 或次数</translation>
    </message>
    <message>
        <source>{option} is for small data: with {classes} classes it takes {limit:,} rows, and this has {rows:,}.</source>
        <extracomment>The maximum rows of a subproblem if LIBSVM takes its kernel only as a precomputed matrix (800 MB). The maximum rows × (classes − 1) of a Weston-Watkins problem (512 MB). BLAS computes kernel values many times faster than LIBSVM, but must compute all of them. In a search that is faster overall up to this many rows. For a single fit it is faster only with at least this many features. The maximum rows of a TruncatedKernelMatrix (1.2 GB). That matrix is used only if one kernel value costs LIBSVM at least this much. The stored numbers per row: a sparse entry has an index and a value.</extracomment>
        <translation>{option} 只适用于小数据：{classes} 个类别时最多 {limit:,} 行，而这里有 {rows:,} 行。</translation>
    </message>
    <message>
        <source>The {kernel} kernel takes at most {limit:,} rows per binary classifier, and this needs {rows:,}.</source>
        <translation>{kernel}核的每个二分类器最多容纳 {limit:,} 行，而这里需要 {rows:,} 行。</translation>
    </message>
    <message>
        <source>there is not enough memory</source>
        <extracomment>A candidate&apos;s coordinates without the first. Candidates with equal keys share one kernel matrix. Precomputed decision values and their indices among the held-out rows. The rest are computed from `solution`. Leave-one-out folds are grouped into this many batches, which are the unit of pruning and of progress. A candidate and the index of one of its folds. Sorted by fold, then by C. The time to compute the kernel matrices, which `elapsed_seconds` excludes. The untranslated message, to be passed to `tr`. By subproblem index. By kernel key, then subproblem index. The most recently used key is last. Evicted paths, whose matrix buffers can be reused.</extracomment>
        <translation>内存不足</translation>
    </message>
    <message>
        <source>The fit at {point} failed: {reason}.</source>
        <extracomment>The error counts of the finished folds, consecutive from fold 0. Whether one of its fits ended at LIBSVM&apos;s iteration limit. The totals of each fold&apos;s held-out rows. Under leave-one-out, each entry is a batch of folds. The coarse grid, then the fine grid if it has been built. The best finished candidate. The untranslated reason for each candidate that could not be fitted. When kernels are compared, the results on the same folds of the other kernels that have started.</extracomment>
        <translation>{point} 处的拟合失败：{reason}。</translation>
    </message>
    <message>
        <source>Depth to mate is for the rook ending: the pawn ending&apos;s longest mates are too rare.</source>
        <translation>将杀步数只适用于王车残局：王兵残局中最长的杀法样本太少。</translation>
    </message>
    <message>
        <source>The training size is {size:,}, but the data has only {rows:,} rows.</source>
        <extracomment>The fold of rows that are in every fold&apos;s training set, since holding them out would remove their class. The fold of the training rows that are outside the search&apos;s subsample.</extracomment>
        <translation>训练行数为 {size:,}，但数据只有 {rows:,} 行。</translation>
    </message>
    <message>
        <source>No row can be spared for a test, so the scores are those of cross-validation.</source>
        <translation>没有多余的行可用于测试，因此成绩来自交叉验证。</translation>
    </message>
    <message>
        <source>The class “{name}” is too rare to test, so all its rows ({count:,}) are training rows.</source>
        <translation>类别“{name}”太少，无法测试，因此它的所有行（{count:,} 行）都用于训练。</translation>
    </message>
    <message>
        <source>No test row has the class “{name}”.</source>
        <translation>测试行中没有类别“{name}”。</translation>
    </message>
    <message>
        <source>Later rows that repeat a training row, or have its subject, are left out of the test: {count:,}.</source>
        <translation>后面与训练行重复或属于同一对象的行不用于测试：{count:,} 行。</translation>
    </message>
    <message>
        <source>Test rows that repeat a training row, or have its subject, are left out: {count:,}.</source>
        <translation>与训练行重复或属于同一个体的测试行已排除：{count:,} 行。</translation>
    </message>
    <message>
        <source>There are {count:,} training rows, so that every class has two.</source>
        <translation>训练行有 {count:,} 行，以保证每个类别都有两行。</translation>
    </message>
    <message>
        <source>The search and its cross-validation use {count:,} of the {rows:,} rows that the model is fitted to.</source>
        <translation>模型用 {rows:,} 行拟合，搜索及其交叉验证只用其中的 {count:,} 行。</translation>
    </message>
    <message>
        <source>Rows that no fold holds out, as their class has no others: {count:,}.</source>
        <translation>因所属类别没有其他行而不被任何一折留出的行：{count:,} 行。</translation>
    </message>
    <message>
        <source>There are too few rows for {wanted} folds, so {count} are used.</source>
        <translation>行数太少，不够分 {wanted} 折，因此使用 {count} 折。</translation>
    </message>
    <message>
        <source>None of the first {size:,} rows has the class “{name}”: take more, or give {option}.</source>
        <translation>前 {size:,} 行中没有类别“{name}”：请多取一些行，或指定 {option}。</translation>
    </message>
    <message>
        <source>Every test row repeats a training row, or has its subject.</source>
        <translation>每个测试行都与训练行重复，或属于同一个体。</translation>
    </message>
    <message>
        <source>The rows are sorted by “{name}”, so the split and the folds keep their order; {option} undoes that.</source>
        <translation>各行按“{name}”排序，因此划分和各折都保持该顺序；指定 {option} 可取消。</translation>
    </message>
    <message>
        <source>Leave-one-out needs two training rows of each class, and “{name}” has only one.</source>
        <translation>留一法要求每个类别有两个训练行，而“{name}”只有一个。</translation>
    </message>
    <message>
        <source>There are too few rows, or subjects, to cross-validate: a class needs at least two.</source>
        <translation>行或个体太少，无法交叉验证：一个类别至少需要两个。</translation>
    </message>
    <message>
        <source>Coarse grid</source>
        <extracomment>The results of one kernel. The formatted values at which any further hyperparameters are fixed.</extracomment>
        <translation>粗网格</translation>
    </message>
    <message>
        <source>Balanced accuracy in cross-validation, %</source>
        <translation>交叉验证平衡识别率（%）</translation>
    </message>
    <message>
        <source>Accuracy in cross-validation, %</source>
        <translation>交叉验证识别率（%）</translation>
    </message>
    <message>
        <source>could not be fitted</source>
        <translation>无法拟合</translation>
    </message>
    <message>
        <source>Chance level: {rate}</source>
        <translation>随机水平：{rate}</translation>
    </message>
    <message>
        <source>Operating point</source>
        <translation>工作点</translation>
    </message>
    <message>
        <source>Observed frequency</source>
        <translation>实际频率</translation>
    </message>
    <message>
        <source>Observed frequency, %</source>
        <translation>实际频率，%</translation>
    </message>
    <message>
        <source>Share of each true class</source>
        <extracomment>Whether to show each count as a fraction of its true class. The (true, predicted) class indices of the cell to outline.</extracomment>
        <translation>占各真实类别的比例</translation>
    </message>
    <message>
        <source>Number of rows</source>
        <translation>样本数</translation>
    </message>
    <message>
        <source>Predicted class</source>
        <translation>预测类别</translation>
    </message>
    <message>
        <source>True class</source>
        <translation>真实类别</translation>
    </message>
    <message>
        <source>true positives</source>
        <translation>真正例</translation>
    </message>
    <message>
        <source>false negatives</source>
        <translation>假负例</translation>
    </message>
    <message>
        <source>false positives</source>
        <translation>假正例</translation>
    </message>
    <message>
        <source>true negatives</source>
        <translation>真负例</translation>
    </message>
    <message>
        <source>ROC, with “{name}” positive</source>
        <extracomment>Left, right, bottom and top, as rates. Above this average precision, the legend fits under the precision-recall curve. None selects the class by `find_lowest_auc_class`.</extracomment>
        <translation>ROC（正类为“{name}”）</translation>
    </message>
    <message>
        <source>A ROC curve needs rows of both classes.</source>
        <translation>ROC 曲线需要两个类别的样本。</translation>
    </message>
    <message>
        <source>{rate} at zero false positives</source>
        <translation>零假正例时为 {rate}</translation>
    </message>
    <message>
        <source>Precision and recall of “{name}”</source>
        <translation>“{name}”的精确率与召回率</translation>
    </message>
    <message>
        <source>Recall, %</source>
        <translation>召回率，%</translation>
    </message>
    <message>
        <source>Precision, %</source>
        <translation>精确率，%</translation>
    </message>
    <message>
        <source>the other {count:,}</source>
        <translation>其余 {count:,} 个</translation>
    </message>
    <message>
        <source>Why {value}?</source>
        <translation>为什么是 {value}？</translation>
    </message>
    <message>
        <source>Why “{name}”?</source>
        <translation>为什么是“{name}”？</translation>
    </message>
    <message>
        <source>Decision value</source>
        <translation>决策值</translation>
    </message>
    <message>
        <source>Prediction</source>
        <extracomment>The baselines of the card&apos;s three text rows, in line heights from its top.</extracomment>
        <translation>预测值</translation>
    </message>
    <message>
        <source>The prediction is the sum of every support vector&apos;s contribution and the bias.</source>
        <translation>预测值等于所有支持向量的贡献加上偏置。</translation>
    </message>
    <message>
        <source>“{one}” wins {votes} of its {duels} pairwise votes. This is the closest, against “{other}”.</source>
        <translation>“{one}”在 {duels} 次两两投票中得 {votes} 票。这是最接近的一次，对“{other}”。</translation>
    </message>
    <message>
        <source>“{one}” wins {votes} of its {duels} pairwise votes. This is the one against “{other}”.</source>
        <translation>“{one}”在 {duels} 次两两投票中得 {votes} 票。这是对“{other}”的一次。</translation>
    </message>
    <message>
        <source>“{one}” wins {votes} of its {duels} pairwise votes. This is its worst, lost to “{other}”.</source>
        <translation>“{one}”在 {duels} 次两两投票中得 {votes} 票。这是最差的一次，输给了“{other}”。</translation>
    </message>
    <message>
        <source>Each class has a binary classifier, and that of “{one}” scores highest. Next is “{other}”, with {score}.</source>
        <translation>每个类别各有一个二分类器，“{one}”的得分最高。其次是“{other}”，得分 {score}。</translation>
    </message>
    <message>
        <source>The positive and negative contributions nearly cancel, so the prediction depends on all of them, not only the largest.</source>
        <translation>正负贡献几乎相互抵消，所以预测取决于全部支持向量，而不只是贡献最大的几个。</translation>
    </message>
    <message>
        <source>Kernel value</source>
        <translation>核函数值</translation>
    </message>
    <message>
        <source>Contribution</source>
        <translation>贡献</translation>
    </message>
    <message>
        <source>All contributions, the largest first</source>
        <translation>全部贡献，从大到小</translation>
    </message>
    <message>
        <source>Positive contributions</source>
        <translation>正贡献</translation>
    </message>
    <message>
        <source>Negative contributions</source>
        <translation>负贡献</translation>
    </message>
    <message>
        <source>A sum above {threshold} means “{one}”, and one below it “{other}”.</source>
        <translation>合计高于 {threshold} 判为“{one}”，低于它则判为“{other}”。</translation>
    </message>
    <message>
        <source>Bias</source>
        <translation>偏置</translation>
    </message>
    <message>
        <source>Support vector</source>
        <translation>支持向量</translation>
    </message>
    <message>
        <source>Coefficient</source>
        <translation>系数</translation>
    </message>
    <message>
        <source>Sum</source>
        <translation>合计</translation>
    </message>
    <message>
        <source>Towards “{name}”</source>
        <translation>偏向“{name}”</translation>
    </message>
    <message>
        <source>Towards the rest</source>
        <translation>偏向其余类别</translation>
    </message>
    <message>
        <source>False-positive rate, %</source>
        <translation>假正例率（%）</translation>
    </message>
    <message>
        <source>True-positive rate, %</source>
        <translation>真正例率（%）</translation>
    </message>
    <message>
        <source>Course exercise</source>
        <extracomment>The display title of each preset, and of the bundled run with that name.</extracomment>
        <translation>课程练习</translation>
    </message>
    <message>
        <source>Course exercise, full grid</source>
        <translation>课程练习（完整网格）</translation>
    </message>
    <message>
        <source>Rook ending, best features</source>
        <translation>王车残局（最佳特征）</translation>
    </message>
    <message>
        <source>Rook ending, moves to mate</source>
        <translation>王车残局（将杀步数）</translation>
    </message>
    <message>
        <source>Pawn ending</source>
        <translation>王兵残局</translation>
    </message>
    <message>
        <source>Pawn ending, active learning</source>
        <translation>王兵残局（主动学习）</translation>
    </message>
    <message>
        <source>Rook ending, never wrong</source>
        <translation>车残局，永不出错</translation>
    </message>
    <message>
        <source>Pawn ending, never wrong</source>
        <translation>兵残局，永不出错</translation>
    </message>
    <message>
        <source>There is no preset called “{name}”; choose from {choices}.</source>
        <extracomment>The bundled run that predicts each endgame by default.</extracomment>
        <translation>没有名为“{name}”的预设；可选：{choices}。</translation>
    </message>
    <message>
        <source>Searching the grid</source>
        <translation>正在搜索网格</translation>
    </message>
    <message>
        <source>Searching the fine grid</source>
        <translation>正在搜索细网格</translation>
    </message>
    <message>
        <source>Leave-one-out</source>
        <translation>留一法</translation>
    </message>
    <message>
        <source>Searching on the initial sample</source>
        <extracomment>The progress fraction at the end of the search on active learning&apos;s initial sample. The progress fraction at the end of active learning.</extracomment>
        <translation>正在初始样本上搜索</translation>
    </message>
    <message>
        <source>Fitting and testing the model</source>
        <translation>正在拟合并测试模型</translation>
    </message>
    <message>
        <source>Running the remaining folds</source>
        <translation>正在计算其余各折</translation>
    </message>
    <message>
        <source>This is a long search. {option} would search a sample in a minute or so, and then fit all rows.</source>
        <extracomment>Both refer to the whole run and are estimates, since pruning makes a search&apos;s length unknown in advance. For a long search, a value of `search_rows` that would make it short. The rounds of active learning so far.</extracomment>
        <translation>这次搜索耗时很长。用 {option} 可在一分钟左右搜索完一份样本，再拟合全部行。</translation>
    </message>
    <message>
        <source>{stage}, about {time} left</source>
        <translation>{stage}，约剩 {time}</translation>
    </message>
    <message>
        <source>{seconds:g} s</source>
        <translation>{seconds:g} 秒</translation>
    </message>
    <message>
        <source>{minutes:,} min</source>
        <translation>{minutes:,} 分钟</translation>
    </message>
    <message>
        <source>{hours:,} h</source>
        <translation>{hours:,} 小时</translation>
    </message>
    <message>
        <source>The data is a precomputed kernel matrix, so {option} does not apply.</source>
        <translation>数据是预先计算的核矩阵，因此 {option} 不适用。</translation>
    </message>
    <message>
        <source>The data was read for another type of SVM; read it again for {option}.</source>
        <translation>数据是按另一种 SVM 读入的；请按 {option} 重新读入。</translation>
    </message>
    <message>
        <source>{option} has no effect with {svm}: leave it out, or choose another type of SVM.</source>
        <translation>{option} 对 {svm} 不起作用：请去掉它，或改用另一种 SVM。</translation>
    </message>
    <message>
        <source>{option} names one class twice.</source>
        <translation>{option} 中同一个类别出现了两次。</translation>
    </message>
    <message>
        <source>{option} needs rows with labels.</source>
        <translation>{option} 需要带标签的行。</translation>
    </message>
    <message>
        <source>A linear one-class SVM separates the rows from the origin, which {scale} puts among them: {advice}.</source>
        <translation>线性单类 SVM 把各行与原点分开，而 {scale} 会把原点移到它们中间：{advice}。</translation>
    </message>
    <message>
        <source>Grid cells cannot be ranked without labels: give {option} one value.</source>
        <translation>没有标签就无法比较各个格点：请只给 {option} 一个值。</translation>
    </message>
    <message>
        <source>Kernels cannot be ranked without labels: choose one with {option}.</source>
        <translation>没有标签就无法比较各个核函数：请用 {option} 选定一个。</translation>
    </message>
    <message>
        <source>{scale} would fill in every zero of these sparse rows, which are too many for that: {advice}.</source>
        <translation>{scale} 会填满这些稀疏行中的所有零，而数据太大，无法这样做：{advice}。</translation>
    </message>
    <message>
        <source>give {option}</source>
        <translation>请指定 {option}</translation>
    </message>
    <message>
        <source>A positive class and a threshold apply only to two classes.</source>
        <translation>正类和阈值只适用于二分类。</translation>
    </message>
    <message>
        <source>There is no class “{name}”; the classes are {classes}.</source>
        <translation>没有“{name}”这个类别；现有类别：{classes}。</translation>
    </message>
    <message>
        <source>The two classes are equally common, so which is the normal one? Give {one} or {other}.</source>
        <translation>两个类别的行数相同，哪一个是正常类别？请指定 {one} 或 {other}。</translation>
    </message>
    <message>
        <source>{one} cannot be used together with {other}.</source>
        <translation>{one} 不能与 {other} 同时使用。</translation>
    </message>
    <message>
        <source>AUC compares the rows within a fold, and leave-one-out has one in each: use {option}.</source>
        <translation>AUC 比较的是同一折内的行，而留一法每折只有一行：请改用 {option}。</translation>
    </message>
    <message>
        <source>The grid has {cells:,} cells, and the limit is {limit:,}.</source>
        <translation>网格有 {cells:,} 个格点，上限是 {limit:,}。</translation>
    </message>
    <message>
        <source>There is no setting called “{name}”.</source>
        <translation>没有名为“{name}”的设置。</translation>
    </message>
    <message>
        <source>The SVM would play</source>
        <translation>SVM 会走</translation>
    </message>
    <message>
        <source>The truth</source>
        <translation>真实结果</translation>
    </message>
    <message>
        <source>Game over, {result}</source>
        <translation>对局结束，{result}</translation>
    </message>
    <message>
        <source>within a move</source>
        <translation>误差不超过一步</translation>
    </message>
    <message>
        <source>right</source>
        <translation>正确</translation>
    </message>
    <message>
        <source>wrong</source>
        <translation>错误</translation>
    </message>
    <message>
        <source>The SVM says</source>
        <translation>SVM 的判断</translation>
    </message>
    <message>
        <source>and then says: {answer}</source>
        <translation>走后它判断：{answer}</translation>
    </message>
    <message>
        <source>{probability:.0%} sure</source>
        <translation>把握 {probability:.0%}</translation>
    </message>
    <message>
        <source>by the trial threshold</source>
        <translation>按试用阈值判断</translation>
    </message>
    <message>
        <source>Checkmate</source>
        <extracomment>An undoable state: a position in set-up mode, or a node in play mode.</extracomment>
        <translation>将杀</translation>
    </message>
    <message>
        <source>Stalemate</source>
        <translation>逼和</translation>
    </message>
    <message>
        <source>The hanging rook</source>
        <translation>无保护的车</translation>
    </message>
    <message>
        <source>The longest win with a rook</source>
        <translation>王车残局最长的胜局</translation>
    </message>
    <message>
        <source>Pawn: the opposition</source>
        <translation>王兵：对王</translation>
    </message>
    <message>
        <source>Pawn: promote to a rook</source>
        <translation>王兵：升变为车</translation>
    </message>
    <message>
        <source>The longest win with a pawn</source>
        <translation>王兵残局最长的胜局</translation>
    </message>
    <message>
        <source>Map</source>
        <extracomment>Emitted when the map mode or the display of decision values changes.</extracomment>
        <translation>决策图</translation>
    </message>
    <message>
        <source>What the SVM says</source>
        <translation>SVM 的判断</translation>
    </message>
    <message>
        <source>Show decision values</source>
        <translation>显示决策值</translation>
    </message>
    <message>
        <source>What each square shows. Pick up a piece to map that one.</source>
        <translation>每个格子显示什么。拿起一枚棋子，即可查看它的决策图。</translation>
    </message>
    <message>
        <source>No square is marked wrong for this piece.</source>
        <translation>这枚棋子没有被标为错误的格子。</translation>
    </message>
    <message>
        <source>{piece} there, the SVM says</source>
        <translation>{piece}在该格时，SVM 判为</translation>
    </message>
    <message>
        <source>The further the colours meet from the tick, the more confident the SVM is.</source>
        <translation>两种颜色的交界离刻度越远，SVM 的置信度越高。</translation>
    </message>
    <message>
        <source>Only its errors</source>
        <translation>只看错误</translation>
    </message>
    <message>
        <source>{piece} there, it is a</source>
        <translation>{piece}在该格时，实际为</translation>
    </message>
    <message>
        <source>White&apos;s moves, in truth</source>
        <translation>白方各着法的真实结果</translation>
    </message>
    <message>
        <source>Black&apos;s moves, in truth</source>
        <translation>黑方各着法的真实结果</translation>
    </message>
    <message>
        <source>White&apos;s moves, by the SVM</source>
        <translation>SVM 对白方各着法的判断</translation>
    </message>
    <message>
        <source>Black&apos;s moves, by the SVM</source>
        <translation>SVM 对黑方各着法的判断</translation>
    </message>
    <message>
        <source>mate in n</source>
        <translation>n 步杀</translation>
    </message>
    <message>
        <source>{count} wrong</source>
        <translation>{count} 个错误</translation>
    </message>
    <message>
        <source>White king</source>
        <translation>白王</translation>
    </message>
    <message>
        <source>Black king</source>
        <translation>黑王</translation>
    </message>
    <message>
        <source>Rook</source>
        <translation>车</translation>
    </message>
    <message>
        <source>Pawn</source>
        <translation>兵</translation>
    </message>
    <message>
        <source>Knight</source>
        <translation>马</translation>
    </message>
    <message>
        <source>Bishop</source>
        <translation>象</translation>
    </message>
    <message>
        <source>Queen</source>
        <translation>后</translation>
    </message>
    <message>
        <source>Drag the piece onto the board, or click it.</source>
        <extracomment>Both signals carry the endgame of the dragged piece, and its square, or None outside the board.</extracomment>
        <translation>把棋子拖到棋盘上，或点击它。</translation>
    </message>
    <message>
        <source>No map</source>
        <translation>不着色</translation>
    </message>
    <message>
        <source>&amp;Board</source>
        <translation>棋盘(&amp;B)</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Redo</source>
        <translation>重做</translation>
    </message>
    <message>
        <source>Copy FEN</source>
        <translation>复制 FEN</translation>
    </message>
    <message>
        <source>Put the pieces anywhere, or play a game from this position.</source>
        <translation>随意摆放棋子，或从当前局面开始对局。</translation>
    </message>
    <message>
        <source>Set up</source>
        <translation>摆棋</translation>
    </message>
    <message>
        <source>Play</source>
        <translation>对局</translation>
    </message>
    <message>
        <source>Paste FEN, EPD or PGN</source>
        <translation>粘贴 FEN、EPD 或 PGN</translation>
    </message>
    <message>
        <source>Random position</source>
        <translation>随机局面</translation>
    </message>
    <message>
        <source>Flip the board</source>
        <translation>翻转棋盘</translation>
    </message>
    <message>
        <source>Reverse colours</source>
        <translation>交换颜色</translation>
    </message>
    <message>
        <source>Show the best move</source>
        <translation>显示最佳着法</translation>
    </message>
    <message>
        <source>Play the best move</source>
        <translation>走出最佳着法</translation>
    </message>
    <message>
        <source>Play a game</source>
        <translation>进行对局</translation>
    </message>
    <message>
        <source>Teaching positions</source>
        <translation>教学局面</translation>
    </message>
    <message>
        <source>Positions: {count:,}</source>
        <extracomment>Indices of the misclassified positions. The number of predictions that can be compared with the true result.</extracomment>
        <translation>局面：{count:,}</translation>
    </message>
    <message>
        <source>numeric</source>
        <translation>数值</translation>
    </message>
    <message>
        <source>Variable</source>
        <translation>变量</translation>
    </message>
    <message>
        <source>Correct: {count:,} of {rows:,}</source>
        <translation>正确：{count:,} / {rows:,}</translation>
    </message>
    <message>
        <source>{tally} ({count:,} more are not evaluated)</source>
        <translation>{tally}（另有 {count:,} 个未评估）</translation>
    </message>
    <message>
        <source>Game</source>
        <translation>对局</translation>
    </message>
    <message>
        <source>After</source>
        <translation>着法之后</translation>
    </message>
    <message>
        <source>Positions</source>
        <translation>局面</translation>
    </message>
    <message>
        <source>Truth</source>
        <translation>真实结果</translation>
    </message>
    <message>
        <source>not covered</source>
        <translation>未涵盖</translation>
    </message>
    <message>
        <source>Start from an example.</source>
        <translation>从一个示例开始。</translation>
    </message>
    <message>
        <source>{name} kernel</source>
        <translation>{name} 核</translation>
    </message>
    <message>
        <source>Examples</source>
        <translation>示例</translation>
    </message>
    <message>
        <source>Back to the playground&apos;s defaults.</source>
        <translation>恢复默认设置。</translation>
    </message>
    <message>
        <source>Add a {shape}</source>
        <extracomment>Emitted with a class index or ERASER_TOOL.</extracomment>
        <translation>添加{shape}</translation>
    </message>
    <message>
        <source>Delete points</source>
        <translation>删除点</translation>
    </message>
    <message>
        <source>Drag a piece, or click it and then a square.</source>
        <translation>拖动棋子，或先点棋子再点格子。</translation>
    </message>
    <message>
        <source>The SVM cannot play here, so perfect play moves for it.</source>
        <translation>SVM 下不了这个局面，由完美着法代走。</translation>
    </message>
    <message>
        <source>The model does not cover this ending.</source>
        <extracomment>The model&apos;s prediction, if it has one. The reason that there is no prediction. The position&apos;s role in the run, the quality of `move_san`, or the description of `game_result`. Whether `prediction` uses a trial threshold that has not been committed. The SVM&apos;s move in SAN, if `prediction` is for `position_after_move`. The position that `move_san` leads to. The result of a finished game, such as &quot;1-0&quot;. `exact_result` then holds its termination.</extracomment>
        <translation>模型不适用于这种残局。</translation>
    </message>
    <message>
        <source>No model covers the queen, so perfect play has taken over.</source>
        <translation>没有模型涵盖后的残局，已由完美着法接手。</translation>
    </message>
    <message>
        <source>The model covers Black to move.</source>
        <translation>模型只适用于黑方走棋的局面。</translation>
    </message>
    <message>
        <source>The model covers White to move here.</source>
        <translation>此时模型只适用于白方走棋的局面。</translation>
    </message>
    <message>
        <source>{move} gives the win away</source>
        <translation>{move} 会丢掉胜势</translation>
    </message>
    <message>
        <source>{move} is a best move</source>
        <translation>{move} 是最佳着法之一</translation>
    </message>
    <message>
        <source>{move} delays it to {moves}</source>
        <translation>{move} 会拖到 {moves} 步</translation>
    </message>
    <message>
        <source>normal</source>
        <translation>正常</translation>
    </message>
    <message>
        <source>outlier</source>
        <translation>离群点</translation>
    </message>
    <message>
        <source>draw</source>
        <translation>和棋</translation>
    </message>
    <message>
        <source>win</source>
        <translation>胜</translation>
    </message>
    <message>
        <source>Cause</source>
        <translation>原因</translation>
    </message>
    <message>
        <source>Wrong</source>
        <translation>错误</translation>
    </message>
    <message>
        <source>Out of</source>
        <translation>总数</translation>
    </message>
    <message>
        <source>a support vector</source>
        <translation>支持向量</translation>
    </message>
    <message>
        <source>a training row</source>
        <translation>训练样本</translation>
    </message>
    <message>
        <source>a test row</source>
        <translation>测试样本</translation>
    </message>
    <message>
        <source>checked, and not trained on</source>
        <translation>已核对，未参与训练</translation>
    </message>
    <message>
        <source>not selected by active learning</source>
        <translation>未被主动学习选中</translation>
    </message>
    <message>
        <source>not in the data</source>
        <translation>不在数据中</translation>
    </message>
    <message>
        <source>decision value {value:+.3f}</source>
        <extracomment>The class indices that determine the board&apos;s colours, regardless of the model&apos;s class order. The index of the class that determines its colour and marker. From 0, on the decision boundary, to 1. None for a regression. The short text drawn on its square. Whether `square_text` is the prediction itself, as moves to mate, rather than a decision value. The formatted decision value, or a regression&apos;s error. The probability of the predicted class, if the model is calibrated. None if there is no true label to compare with.</extracomment>
        <translation>决策值 {value:+.3f}</translation>
    </message>
    <message>
        <source>draws were not in its data</source>
        <translation>训练数据中没有和棋</translation>
    </message>
    <message>
        <source>off by {moves:.1f}</source>
        <translation>相差 {moves:.1f}</translation>
    </message>
    <message>
        <source>Chess board</source>
        <extracomment>A press that moves fewer pixels than this is a click, not a drag. Whether the piece was selected before the press, in which case a click deselects it. None until the pointer has moved by `MIN_DRAG_DISTANCE`. Emitted with the move that dropping the selected piece would make, or None. Emitted with the square of the selected piece. The legal target squares by source square. With None, any piece can move to any empty square. The decision map. The prediction for the position after each move.</extracomment>
        <translation>棋盘</translation>
    </message>
    <message>
        <source>Arrow keys move the cursor; Space picks a piece up and puts it down.</source>
        <translation>方向键移动光标；空格键拿起或放下棋子。</translation>
    </message>
    <message>
        <source>All files</source>
        <extracomment>A message box has no parent when no window is visible, so this list keeps it alive. Data files that were opened, and may have no run yet.</extracomment>
        <translation>所有文件</translation>
    </message>
    <message>
        <source>Runs and data</source>
        <translation>训练记录和数据</translation>
    </message>
    <message>
        <source>Replace {path}?</source>
        <translation>要替换 {path} 吗？</translation>
    </message>
    <message>
        <source>Report</source>
        <translation>报告</translation>
    </message>
    <message>
        <source>What you found, in your own words. It comes first in the report.</source>
        <translation>用你自己的话写下发现。这段文字位于报告开头。</translation>
    </message>
    <message>
        <source>Show the values of the worst rows</source>
        <translation>显示最差样本的取值</translation>
    </message>
    <message>
        <source>About</source>
        <translation>报告对象</translation>
    </message>
    <message>
        <source>Title</source>
        <translation>标题</translation>
    </message>
    <message>
        <source>Your name</source>
        <translation>姓名</translation>
    </message>
    <message>
        <source>Format</source>
        <translation>格式</translation>
    </message>
    <message>
        <source>The report compares all {count} runs, and goes into this one in full.</source>
        <translation>报告将对比全部 {count} 条记录，并详述所选的这一条。</translation>
    </message>
    <message>
        <source>To compare several runs in one report, select them in History.</source>
        <translation>要在一份报告中对比多条记录，请在“历史”中选中它们。</translation>
    </message>
    <message>
        <source>Save the report</source>
        <translation>保存报告</translation>
    </message>
    <message>
        <source>Writing…</source>
        <translation>正在生成…</translation>
    </message>
    <message>
        <source>Saved {path}</source>
        <translation>已保存 {path}</translation>
    </message>
    <message>
        <source>There is not enough memory for this.</source>
        <translation>内存不足，无法完成此操作。</translation>
    </message>
    <message>
        <source>Something unexpected went wrong: {error}</source>
        <translation>发生了意外错误：{error}</translation>
    </message>
    <message>
        <source>The details are in {path}</source>
        <translation>详细信息见 {path}</translation>
    </message>
    <message>
        <source>The details could not be written to {path}</source>
        <translation>详细信息无法写入 {path}</translation>
    </message>
    <message>
        <source>&amp;File</source>
        <extracomment>Forwards `ImportDialog.data_accepted`. Emitted with the path of a file of chess positions or games.</extracomment>
        <translation>文件(&amp;F)</translation>
    </message>
    <message>
        <source>Open…</source>
        <translation>打开…</translation>
    </message>
    <message>
        <source>Open recent</source>
        <translation>最近打开</translation>
    </message>
    <message>
        <source>Save run…</source>
        <translation>保存记录…</translation>
    </message>
    <message>
        <source>Report…</source>
        <translation>报告…</translation>
    </message>
    <message>
        <source>Create desktop shortcut</source>
        <translation>创建桌面快捷方式</translation>
    </message>
    <message>
        <source>Quit</source>
        <translation>退出</translation>
    </message>
    <message>
        <source>Open a run or a data file</source>
        <translation>打开训练记录或数据文件</translation>
    </message>
    <message>
        <source>Save the run</source>
        <translation>保存训练记录</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>训练记录</translation>
    </message>
    <message>
        <source>Export</source>
        <translation>导出</translation>
    </message>
    <message>
        <source>Open a run, a data file to train on, or chess positions or games</source>
        <translation>打开一次运行、用于训练的数据文件，或棋局的局面与对局</translation>
    </message>
    <message>
        <source>Predict positions or games…</source>
        <translation>预测局面或对局…</translation>
    </message>
    <message>
        <source>Model for LIBSVM…</source>
        <translation>LIBSVM 模型…</translation>
    </message>
    <message>
        <source>Model for LIBSVM, with its test rows…</source>
        <translation>LIBSVM 模型（含测试样本）…</translation>
    </message>
    <message>
        <source>Model as ONNX…</source>
        <translation>ONNX 模型…</translation>
    </message>
    <message>
        <source>Model as ONNX, with probabilities…</source>
        <translation>ONNX 模型（含概率）…</translation>
    </message>
    <message>
        <source>The endgame&apos;s data…</source>
        <translation>残局数据…</translation>
    </message>
    <message>
        <source>Open FENs, EPD or PGN</source>
        <translation>打开 FEN、EPD 或 PGN</translation>
    </message>
    <message>
        <source>{path} already holds an exported model. Replace it?</source>
        <translation>{path} 中已有导出的模型。要替换它吗？</translation>
    </message>
    <message>
        <source>The shortcut is here:</source>
        <translation>快捷方式位于：</translation>
    </message>
    <message>
        <source>a number or BEGIN,END,STEP, such as {example}</source>
        <extracomment>The maximum distance of a logarithmic coordinate from its reference, which is 0 except for C in regression. The number of values per refined hyperparameter in a fine grid. Coordinates are rounded, so that a candidate that is in two grids compares equal. The name of that option, and of the coordinate in JSON and in run files. The parameter&apos;s name in LIBSVM&apos;s `svm_parameter`. Whether a coordinate is log₂ of the value, rather than the value itself. The bounds on a coordinate, inclusive.</extracomment>
        <translation>一个数或 BEGIN,END,STEP，例如 {example}</translation>
    </message>
    <message>
        <source>The step of {option} cannot be 0.</source>
        <translation>{option} 的步长不能为 0。</translation>
    </message>
    <message>
        <source>{option} is BEGIN,END,STEP, not a list of values, and its step is longer than the range.</source>
        <translation>{option} 的格式是 BEGIN,END,STEP，不是取值列表，而它的步长超过了范围。</translation>
    </message>
    <message>
        <source>{option} has more than {values} values; use a larger step.</source>
        <translation>{option} 的取值超过 {values} 个；请加大步长。</translation>
    </message>
    <message>
        <source>C is the penalty for a training error: a large C bends the boundary to fit every row.</source>
        <translation>C 是对训练错误的惩罚：C 越大，边界越会弯曲以拟合每一行。</translation>
    </message>
    <message>
        <source>γ sets how fast the kernel value falls with distance: a large γ gives a complex boundary.</source>
        <translation>γ 决定核函数值随距离衰减的快慢：γ 越大，边界越复杂。</translation>
    </message>
    <message>
        <source>ν is the maximum fraction of training rows that violate the margin, or lie outside the ε-tube.</source>
        <translation>ν 是违反间隔或落在 ε 管道之外的训练行所占比例的上限。</translation>
    </message>
    <message>
        <source>ε is the largest error with no penalty, in the label&apos;s units: half the width of the ε-tube.</source>
        <translation>ε 是不受惩罚的最大误差，单位与标签相同，即 ε 管道宽度的一半。</translation>
    </message>
    <message>
        <source>{option} must stay between {low:g} and {high:g}.</source>
        <translation>{option} 必须在 {low:g} 与 {high:g} 之间。</translation>
    </message>
    <message>
        <source>The equal error rate: the error rate at the threshold where the false positive rate equals the false negative rate. Lower is better.</source>
        <translation>等错误率：假正例率与假负例率相等时的错误率，越低越好。</translation>
    </message>
    <message>
        <source>The area under the ROC curve: the probability that a random positive sample scores above a random negative one.</source>
        <translation>ROC 曲线下的面积：随机抽取的正样本得分高于随机抽取的负样本的概率。</translation>
    </message>
    <message>
        <source>F1 is the harmonic mean of the positive class&apos;s precision and recall.</source>
        <translation>F1 是正类精确率与召回率的调和平均数。</translation>
    </message>
    <message>
        <source>The mean of the classes&apos; recalls, so a rare class counts as much as a common one.</source>
        <translation>各类别召回率的平均值，因此稀有类别与常见类别同样重要。</translation>
    </message>
    <message>
        <source>The Wilson confidence interval for the accuracy on unseen data from the same distribution.</source>
        <translation>在同分布的新数据上，识别率的 Wilson 置信区间。</translation>
    </message>
    <message>
        <source>The training samples with α &gt; 0. They alone determine the decision boundary.</source>
        <translation>α &gt; 0 的训练样本。决策边界仅由它们决定。</translation>
    </message>
    <message>
        <source>Samples whose decision value is above the threshold are predicted positive.</source>
        <translation>决策值高于阈值的样本被判为正类。</translation>
    </message>
    <message>
        <source>A baseline without an SVM: predict a draw if Black can capture an undefended rook.</source>
        <translation>不用 SVM 的基线：黑方能吃掉无保护的车，就判为和棋。</translation>
    </message>
    <message>
        <source>Save…</source>
        <extracomment>The smallest range of rates to which an ROC axis can be zoomed. For each axes: its rectangle in the widget, and the same rectangle in data coordinates. The exception that rendering raised, in which case `image` is empty. `displayed_plot` has changed.</extracomment>
        <translation>保存…</translation>
    </message>
    <message>
        <source>Save this plot as PNG, SVG or PDF</source>
        <translation>将此图保存为 PNG、SVG 或 PDF</translation>
    </message>
    <message>
        <source>Plot data</source>
        <translation>图中的数据</translation>
    </message>
    <message>
        <source>Save the plot</source>
        <translation>保存图表</translation>
    </message>
    <message>
        <source>The name must end in one of: {suffixes}.</source>
        <translation>文件名必须以下列后缀之一结尾：{suffixes}。</translation>
    </message>
    <message>
        <source>Label</source>
        <extracomment>&quot;krk&quot;, &quot;kpk&quot; or a file&apos;s path. It is empty for in-memory data.
----------
The power of two nearest to the targets&apos; robust standard deviation. The solvers&apos; tolerance is relative to it.</extracomment>
        <translation>标签</translation>
    </message>
    <message>
        <source>decide for me</source>
        <translation>自动判断</translation>
    </message>
    <message>
        <source>Header</source>
        <translation>表头</translation>
    </message>
    <message>
        <source>Whether the first row holds the columns&apos; names.</source>
        <translation>第一行是否为列名。</translation>
    </message>
    <message>
        <source>A column that is a feature, though it looks like an identifier, a subject or a label.</source>
        <translation>把此列用作特征，即使它看起来像编号、个体或标签。</translation>
    </message>
    <message>
        <source>A column whose values are categories, exactly as written.</source>
        <translation>把此列的值按原样读作类别。</translation>
    </message>
    <message>
        <source>The sheet of a workbook, or the matrix of a MATLAB or numpy file.</source>
        <translation>工作簿的工作表，或 MATLAB、numpy 文件中的矩阵。</translation>
    </message>
    <message>
        <source>Test file</source>
        <translation>测试文件</translation>
    </message>
    <message>
        <source>A separate file of test rows.</source>
        <translation>单独存放测试行的文件。</translation>
    </message>
    <message>
        <source>Leave out</source>
        <translation>排除</translation>
    </message>
    <message>
        <source>fill them in</source>
        <extracomment>What spreadsheets write, apart from Unicode.</extracomment>
        <translation>填补</translation>
    </message>
    <message>
        <source>drop the row</source>
        <translation>略去该行</translation>
    </message>
    <message>
        <source>refuse</source>
        <translation>拒绝</translation>
    </message>
    <message>
        <source>The column to learn: a heading, or #N for the Nth column.</source>
        <translation>要学习的列：列名，或用 #N 表示第 N 列。</translation>
    </message>
    <message>
        <source>No label</source>
        <translation>没有标签</translation>
    </message>
    <message>
        <source>No column is a label, so a one-class SVM learns from them all.</source>
        <translation>没有任何一列是标签，单类 SVM 将使用所有列。</translation>
    </message>
    <message>
        <source>A column that is not to be learnt from.</source>
        <translation>不参与学习的列。</translation>
    </message>
    <message>
        <source>Use as a feature</source>
        <translation>用作特征</translation>
    </message>
    <message>
        <source>Categories</source>
        <translation>类别列</translation>
    </message>
    <message>
        <source>Subject</source>
        <translation>个体</translation>
    </message>
    <message>
        <source>Rows with one value in this column stay on one side of every split. It is no feature.</source>
        <translation>此列取值相同的行在每次划分中都留在同一侧。此列不作为特征。</translation>
    </message>
    <message>
        <source>Missing values</source>
        <translation>缺失值</translation>
    </message>
    <message>
        <source>A number is filled with the training rows&apos; median, and a missing category is a category.</source>
        <translation>数值用训练行的中位数填补，缺失的类别单独算作一个类别。</translation>
    </message>
    <message>
        <source>Sheet</source>
        <translation>工作表</translation>
    </message>
    <message>
        <source>Encoding</source>
        <translation>编码方式</translation>
    </message>
    <message>
        <source>The encoding of a text file, such as gbk or cp1252.</source>
        <translation>文本文件的编码，例如 gbk 或 cp1252。</translation>
    </message>
    <message>
        <source>point</source>
        <translation>点</translation>
    </message>
    <message>
        <source>comma</source>
        <translation>逗号</translation>
    </message>
    <message>
        <source>Decimal mark</source>
        <translation>小数点</translation>
    </message>
    <message>
        <source>The other mark may then separate thousands.</source>
        <translation>另一个符号可以用作千位分隔符。</translation>
    </message>
    <message>
        <source>Shift indices</source>
        <translation>索引偏移</translation>
    </message>
    <message>
        <source>Added to each index of a LIBSVM file to test on or to predict.</source>
        <translation>加到用于测试或预测的 LIBSVM 文件的每个索引上。</translation>
    </message>
    <message>
        <source>ask</source>
        <translation>询问</translation>
    </message>
    <message>
        <source>Read chess positions as plain data</source>
        <translation>把棋局当作普通数据读取</translation>
    </message>
    <message>
        <source>Learn from the columns as they are, with no board and no check against the tablebase.</source>
        <translation>直接从各列学习，不显示棋盘，也不与残局库核对。</translation>
    </message>
    <message>
        <source>{path} holds the run&apos;s data; choose another output.</source>
        <extracomment>A file at another path is the run&apos;s data file if it has more than this fraction of the stored rows on the same lines.</extracomment>
        <translation>{path} 存放着本次运行的数据；请另选输出位置。</translation>
    </message>
    <message>
        <source>Train</source>
        <extracomment>Emitted with the dataset index of a row that the user selected in any tab.</extracomment>
        <translation>训练</translation>
    </message>
    <message>
        <source>Press Train to search this grid.</source>
        <translation>点击“训练”即可搜索此网格。</translation>
    </message>
    <message>
        <source>This search has other settings than those above.</source>
        <translation>此搜索的设置与上方不同。</translation>
    </message>
    <message>
        <source>This is the search of “{name}”, not of the settings above.</source>
        <translation>这是“{name}”的搜索，不对应上方的设置。</translation>
    </message>
    <message>
        <source>Classification</source>
        <extracomment>A width at which no note wraps. The default SVM type for each target type. Options that are set from a column&apos;s menu, and therefore need no field. Emitted with the read options, the dataset, whether to start training, and the value of the option `svm`.</extracomment>
        <translation>分类</translation>
    </message>
    <message>
        <source>Regression</source>
        <translation>回归</translation>
    </message>
    <message>
        <source>Outlier detection</source>
        <translation>离群点检测</translation>
    </message>
    <message>
        <source>How the file is read</source>
        <translation>文件的读取方式</translation>
    </message>
    <message>
        <source>Change the settings first</source>
        <translation>先调整设置</translation>
    </message>
    <message>
        <source>What should the SVM learn?</source>
        <translation>让 SVM 学习什么？</translation>
    </message>
    <message>
        <source>Click a column to choose its role and its type.</source>
        <translation>单击一列，选择它的用途和类型。</translation>
    </message>
    <message>
        <source>Click the label column.</source>
        <translation>请点击标签列。</translation>
    </message>
    <message>
        <source>There is no label: the SVM will rank the rows by how unusual they are.</source>
        <translation>没有标签：SVM 将按异常程度给各行排序。</translation>
    </message>
    <message>
        <source>“{name}” runs from {low} to {high}.</source>
        <translation>“{name}”的范围是 {low} 到 {high}。</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>No prediction</source>
        <extracomment>A class&apos;s index, name and probability. The tabulated predictions and, for a typed row, its class probabilities.</extracomment>
        <translation>无法预测</translation>
    </message>
    <message>
        <source>Back</source>
        <extracomment>Emitted with the new QueryPredictions, or with None after an error. Emitted with the index in the file of the selected row.</extracomment>
        <translation>返回</translation>
    </message>
    <message>
        <source>Go back to the data&apos;s rows</source>
        <translation>回到数据的各行</translation>
    </message>
    <message>
        <source>Type a row</source>
        <translation>输入一行</translation>
    </message>
    <message>
        <source>From a file…</source>
        <translation>来自文件…</translation>
    </message>
    <message>
        <source>Save predictions…</source>
        <translation>保存预测结果…</translation>
    </message>
    <message>
        <source>Save the predictions as CSV</source>
        <translation>将预测结果保存为 CSV</translation>
    </message>
    <message>
        <source>The model predicts only rows with no missing values.</source>
        <translation>该模型只能预测没有缺失值的行。</translation>
    </message>
    <message>
        <source>The prediction comes from the decision values, not from these probabilities.</source>
        <translation>预测结果由决策值决定，而不是由这些概率决定。</translation>
    </message>
    <message>
        <source>Save the predictions</source>
        <translation>保存预测结果</translation>
    </message>
    <message>
        <source>{name} predictions</source>
        <translation>{name} 预测结果</translation>
    </message>
    <message>
        <source>Open a file of rows to predict</source>
        <translation>打开要预测的文件</translation>
    </message>
    <message>
        <source>Reading…</source>
        <translation>正在读取…</translation>
    </message>
    <message>
        <source>At the trial threshold</source>
        <translation>按试用阈值</translation>
    </message>
    <message>
        <source>{name}, give or take {error} (the RMSE)</source>
        <translation>{name}，误差约 {error}（RMSE）</translation>
    </message>
    <message>
        <source>Score {score:.3g}</source>
        <translation>得分 {score:.3g}</translation>
    </message>
    <message>
        <source>Choose…</source>
        <translation>选择…</translation>
    </message>
    <message>
        <source>The first rows</source>
        <extracomment>The roles of the columns that the model is trained on. Emitted with a column&apos;s name and its new `ColumnRole`. Emitted with a column&apos;s name and whether it should be categorical. The current column is highlighted only after the keyboard has been used.</extracomment>
        <translation>前几行</translation>
    </message>
    <message>
        <source>Read as numbers</source>
        <translation>按数值读取</translation>
    </message>
    <message>
        <source>Read as categories</source>
        <translation>按类别读取</translation>
    </message>
    <message>
        <source>Use as label</source>
        <translation>用作标签</translation>
    </message>
    <message>
        <source>Left out</source>
        <translation>不使用</translation>
    </message>
    <message>
        <source>Label: learn to predict it</source>
        <translation>标签：学习预测它</translation>
    </message>
    <message>
        <source>Feature: learn from it</source>
        <translation>特征：根据它来学习</translation>
    </message>
    <message>
        <source>Subject: keep its rows together</source>
        <translation>个体：同一个体的行不拆开</translation>
    </message>
    <message>
        <source>Leave it out</source>
        <translation>不使用此列</translation>
    </message>
    <message>
        <source>numbers</source>
        <translation>数值</translation>
    </message>
    <message>
        <source>classes</source>
        <translation>类别</translation>
    </message>
    <message>
        <source>categories</source>
        <translation>类别值</translation>
    </message>
    <message>
        <source>{kind}, missing: {count:,}</source>
        <translation>{kind}，缺失值 {count:,} 个</translation>
    </message>
    <message>
        <source>text</source>
        <translation>文字</translation>
    </message>
    <message>
        <source>no column</source>
        <translation>无</translation>
    </message>
    <message>
        <source>{rows:,} positions: {endgame}.</source>
        <extracomment>The rows that the course exercise trains on. Each needs every step of its endgame&apos;s fold.</extracomment>
        <translation>{rows:,} 个局面：{endgame}。</translation>
    </message>
    <message>
        <source>a value is missing</source>
        <extracomment>The training options that apply only to some encoders, and do to this one. Whether the rows may be personal data, which a report shows only on request. The endgame, if the rows are positions. What the classes state about a position, if they are tablebase results.</extracomment>
        <translation>有缺失值</translation>
    </message>
    <message>
        <source>{rows:,} rows; input columns: {columns:,}.</source>
        <extracomment>The category of a row whose value is missing. With fewer distinct rows than this, duplicates are not grouped, since too few groups would be left to split. Medians are computed in blocks of this many values. A wide table with at most this fraction of nonzero values is scaled as sparse rows are. Sparse rows are left unscaled, unless a magnitude exceeds this. Empty for a numeric column. What a missing number is imputed with: the median of the training rows, once a model has been trained. The unit that is removed from a numeric column&apos;s cells, such as &quot;%&quot; or &quot;$&quot;. How a missing value is handled: &quot;fill&quot;, &quot;drop&quot; or &quot;refuse&quot;.</extracomment>
        <translation>{rows:,} 行；输入列：{columns:,} 个。</translation>
    </message>
    <message>
        <source>Add a metric</source>
        <extracomment>The name of an extra column, and its value for each run file. Emitted with the runs to report on. The first is the report&apos;s subject.</extracomment>
        <translation>添加指标</translation>
    </message>
    <message>
        <source>An extra column to sort the runs by.</source>
        <translation>增加一列，用于对记录排序。</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Rename…</source>
        <translation>重命名…</translation>
    </message>
    <message>
        <source>Delete…</source>
        <translation>删除…</translation>
    </message>
    <message>
        <source>Copy command</source>
        <extracomment>The total width in pixels of the margins, the scroll bar and the spacing between the two tables. Emitted with the options to retrain with.</extracomment>
        <translation>复制命令</translation>
    </message>
    <message>
        <source>The command line that repeats this run.</source>
        <translation>重现本次训练的命令行。</translation>
    </message>
    <message>
        <source>A report on the first selected run, beside the others.</source>
        <translation>为第一个选中的记录生成报告，并与其余记录对比。</translation>
    </message>
    <message>
        <source>Select several runs to compare them.</source>
        <translation>选中多条记录即可对比。</translation>
    </message>
    <message>
        <source>Metrics</source>
        <translation>指标</translation>
    </message>
    <message>
        <source>Permanently delete the selected runs ({count})?</source>
        <translation>永久删除选中的 {count} 条记录？</translation>
    </message>
    <message>
        <source>Rename the run</source>
        <translation>重命名训练记录</translation>
    </message>
    <message>
        <source>Counts</source>
        <translation>数量</translation>
    </message>
    <message>
        <source>Rates</source>
        <translation>比例</translation>
    </message>
    <message>
        <source>A rate is a fraction of the true class.</source>
        <translation>比率是占真实类别的比例。</translation>
    </message>
    <message>
        <source>All mistakes</source>
        <translation>全部错误</translation>
    </message>
    <message>
        <source>Click a cell or a cause to list its rows.</source>
        <translation>点击单元格或原因，列出相应的行。</translation>
    </message>
    <message>
        <source>Click a cell to list its rows.</source>
        <translation>点击格子可列出其中的样本。</translation>
    </message>
    <message>
        <source>“{true_class}” predicted as “{predicted_class}”: {count:,}</source>
        <translation>“{true_class}”被预测为“{predicted_class}”：{count:,}</translation>
    </message>
    <message>
        <source>Mistakes, most confident first: {count:,}</source>
        <translation>错误（置信度从高到低）：{count:,}</translation>
    </message>
    <message>
        <source>Decision values</source>
        <translation>决策值</translation>
    </message>
    <message>
        <source>Curves</source>
        <translation>曲线</translation>
    </message>
    <message>
        <source>Corner</source>
        <translation>左上角</translation>
    </message>
    <message>
        <source>Whole curve</source>
        <translation>整条曲线</translation>
    </message>
    <message>
        <source>Scroll or drag a box to zoom.</source>
        <translation>滚动滚轮或拖出方框即可缩放。</translation>
    </message>
    <message>
        <source>Precision is the fraction of positive predictions that are correct; recall, of positive rows found.</source>
        <translation>精确率是预测为正类的行中正确的比例；召回率是正类的行中被找出的比例。</translation>
    </message>
    <message>
        <source>On the diagonal, a prediction with probability 80% is correct 80% of the time.</source>
        <translation>在对角线上，概率为 80% 的预测有 80% 是正确的。</translation>
    </message>
    <message>
        <source>One against one has probabilities for test rows only.</source>
        <translation>一对一方式只有测试样本才有概率。</translation>
    </message>
    <message>
        <source>The probabilities were fitted to these very scores.</source>
        <translation>这些概率正是用这些得分拟合的。</translation>
    </message>
    <message>
        <source>Mark mistakes</source>
        <translation>标出错误</translation>
    </message>
    <message>
        <source>Show all</source>
        <translation>显示全部</translation>
    </message>
    <message>
        <source>Undo the zoom</source>
        <translation>取消缩放</translation>
    </message>
    <message>
        <source>against</source>
        <translation>对</translation>
    </message>
    <message>
        <source>Mark large errors</source>
        <extracomment>The names of the available axes, and the user&apos;s selection, which is kept while those names are unchanged.</extracomment>
        <translation>标出大误差</translation>
    </message>
    <message>
        <source>Line {line}</source>
        <extracomment>The default number of support vectors listed for each sign. The support vector&apos;s line in the data file, or its row in an array, counted from 1. For a chess model, its position under the board symmetry that is nearest to the sample. Its class or regression target, or None for unlabelled data. The kernel value between the support vector and the sample. The class that the group favours, or None for regression and for &quot;the rest&quot;. Indices into `Explanation.contribution_arrays` of the listed support vectors. The support vectors that are not listed: a label with their count, and their sum. The classes that a positive and a negative contribution favour.</extracomment>
        <translation>第 {line} 行</translation>
    </message>
    <message>
        <source>True: {answer}</source>
        <translation>真实：{answer}</translation>
    </message>
    <message>
        <source>SVM: {answer}</source>
        <translation>SVM：{answer}</translation>
    </message>
    <message>
        <source>{count:,} off by over {limit}, twice the RMSE (test rows: {tested:,})</source>
        <translation>{count:,} 个误差超过 {limit}，即两倍 RMSE（测试样本：{tested:,}）</translation>
    </message>
    <message>
        <source>{count:,} wrong (test rows: {tested:,})</source>
        <translation>{count:,} 个错误（测试样本：{tested:,}）</translation>
    </message>
    <message>
        <source>{count:,} wrong</source>
        <translation>{count:,} 个错误</translation>
    </message>
    <message>
        <source>Vertical axis</source>
        <translation>纵轴</translation>
    </message>
    <message>
        <source>Horizontal axis</source>
        <translation>横轴</translation>
    </message>
    <message>
        <source>{count:,} wrong at the trial threshold</source>
        <translation>按试用阈值有 {count:,} 个错误</translation>
    </message>
    <message>
        <source>The new rows with their predictions, over the faded data.</source>
        <translation>新的行及其预测结果，背景为淡化的原数据。</translation>
    </message>
    <message>
        <source>Scoring…</source>
        <translation>正在计算…</translation>
    </message>
    <message>
        <source>No SVM has been trained on these rows yet.</source>
        <translation>还没有用这些行训练 SVM。</translation>
    </message>
    <message>
        <source>Rings: support vectors.</source>
        <translation>圆圈：支持向量。</translation>
    </message>
    <message>
        <source>A projection of {count:,} dimensions (PCA), which cannot show the boundary.</source>
        <translation>{count:,} 维数据的投影（PCA），无法显示分界线。</translation>
    </message>
    <message>
        <source>A projection of {count:,} dimensions (PCA).</source>
        <translation>{count:,} 维数据的投影（PCA）。</translation>
    </message>
    <message>
        <source>A projection of the kernel&apos;s space (kernel PCA).</source>
        <translation>核空间的投影（核 PCA）。</translation>
    </message>
    <message>
        <source>The SVM sees more than these two axes show.</source>
        <translation>SVM 看到的不止这两个坐标轴。</translation>
    </message>
    <message>
        <source>Click a point to find its row, drag a box to list its rows, and turn the wheel to zoom.</source>
        <translation>单击一个点可找到它的行，拖出方框可列出框内的行，滚动滚轮可缩放。</translation>
    </message>
    <message>
        <source>Cross-validation</source>
        <translation>交叉验证</translation>
    </message>
    <message>
        <source>The class that the ROC curve tries to detect.</source>
        <translation>ROC 曲线要检出的类别。</translation>
    </message>
    <message>
        <source>Reset</source>
        <translation>重置</translation>
    </message>
    <message>
        <source>Back to the model&apos;s own threshold.</source>
        <translation>恢复为模型自身的阈值。</translation>
    </message>
    <message>
        <source>Zero FP</source>
        <translation>零假正例</translation>
    </message>
    <message>
        <source>The rows on which the tabs evaluate the model.</source>
        <extracomment>Slider steps per unit of asinh(threshold), a scale that is linear near 0 and logarithmic far from it.</extracomment>
        <translation>各标签页用哪些样本来评价模型。</translation>
    </message>
    <message>
        <source>The lowest threshold with no false positive.</source>
        <translation>不产生假正例的最低阈值。</translation>
    </message>
    <message>
        <source>Store a threshold with the model. Choosing it on the test rows makes the test metrics optimistically biased.</source>
        <translation>把阈值随模型保存。依据测试样本选出的阈值会使测试结果偏高。</translation>
    </message>
    <message>
        <source>Keep</source>
        <translation>保留</translation>
    </message>
    <message>
        <source>All rows</source>
        <extracomment>A click selects the nearest point within this many pixels. Emitted with the point&apos;s index in the evaluation.</extracomment>
        <translation>全部样本</translation>
    </message>
    <message>
        <source>This value, {value}</source>
        <translation>当前值 {value}</translation>
    </message>
    <message>
        <source>Equal error rate in cross-validation</source>
        <extracomment>The rules for selecting a decision threshold, with their display names.</extracomment>
        <translation>交叉验证中的等错误率</translation>
    </message>
    <message>
        <source>Zero false positives in cross-validation</source>
        <translation>交叉验证中零假正例</translation>
    </message>
    <message>
        <source>Best accuracy in cross-validation</source>
        <translation>交叉验证中识别率最高</translation>
    </message>
    <message>
        <source>Best balanced accuracy in cross-validation</source>
        <translation>交叉验证中平衡识别率最高</translation>
    </message>
    <message>
        <source>Best F1 in cross-validation</source>
        <translation>交叉验证中 F1 最高</translation>
    </message>
    <message>
        <source>The SVM&apos;s default, 0</source>
        <translation>SVM 的默认值 0</translation>
    </message>
    <message>
        <source>Accuracy: {accuracy:.2%}; errors: {count:,}.</source>
        <translation>识别率：{accuracy:.2%}；错误数：{count:,}。</translation>
    </message>
    <message>
        <source>Decision threshold</source>
        <translation>决策阈值</translation>
    </message>
    <message>
        <source>Positive: {name}</source>
        <translation>正类：{name}</translation>
    </message>
    <message>
        <source>Train, tune and see support vector machines</source>
        <translation>训练、调优并直观查看支持向量机</translation>
    </message>
    <message>
        <source>A shortcut cannot point into a directory whose name is not valid UTF-8.</source>
        <translation>快捷方式不能指向名称不是有效 UTF-8 的文件夹。</translation>
    </message>
    <message>
        <source>Save this table as CSV</source>
        <extracomment>Blank space of about the width of `_ERROR_PREFIX`. A space as wide as a digit. Tooltips, by the text of a row&apos;s first cell. Emitted with the index of the row that the keyboard or the mouse moved to.</extracomment>
        <translation>将此表保存为 CSV</translation>
    </message>
    <message>
        <source>Save the table</source>
        <translation>保存表格</translation>
    </message>
    <message>
        <source>custom</source>
        <translation>自定义</translation>
    </message>
    <message>
        <source>a range</source>
        <translation>一个范围</translation>
    </message>
    <message>
        <source>one value</source>
        <translation>单个值</translation>
    </message>
    <message>
        <source>First value</source>
        <translation>起点</translation>
    </message>
    <message>
        <source>Last value</source>
        <translation>终点</translation>
    </message>
    <message>
        <source>Step</source>
        <translation>步长</translation>
    </message>
    <message>
        <source>such as 4 or 1/13</source>
        <translation>例如 4 或 1/13</translation>
    </message>
    <message>
        <source>by</source>
        <translation>步长</translation>
    </message>
    <message>
        <source>{low} to {high}, {count} values</source>
        <translation>{low} 至 {high}，共 {count} 个值</translation>
    </message>
    <message>
        <source>Fills the form with named settings.</source>
        <extracomment>The tab places this outside the form, so that it is visible while the form is collapsed.</extracomment>
        <translation>用一组预设填写表单。</translation>
    </message>
    <message>
        <source>draw or win</source>
        <extracomment>The selected kernel, or all that are compared. It is 0 for regression and for unlabelled data.</extracomment>
        <translation>和棋或胜</translation>
    </message>
    <message>
        <source>depth to mate</source>
        <translation>将杀步数</translation>
    </message>
    <message>
        <source>What the SVM sees of a position.</source>
        <translation>SVM 从局面中看到的信息。</translation>
    </message>
    <message>
        <source>z-score</source>
        <translation>标准化（z-score）</translation>
    </message>
    <message>
        <source>min-max</source>
        <translation>最小-最大</translation>
    </message>
    <message>
        <source>max-abs</source>
        <translation>最大绝对值</translation>
    </message>
    <message>
        <source>{name}: values of magnitude {value:.3g} are outside the range {low:g} to {high:g}; rescale them.</source>
        <extracomment>The scalings that map 0 to 0, and so preserve sparsity. Sparse samples stay sparse if at most this fraction of the features has a nonzero center. Squares of values within this range, and the corresponding γ, neither underflow nor overflow. 0 for a feature that was constant in training, up to rounding errors; it then scales to 0 whatever its value.</extracomment>
        <translation>{name}：数值的量级为 {value:.3g}，超出了 {low:g} 到 {high:g} 的范围；请先缩放。</translation>
    </message>
    <message>
        <source>The file is in the {format} format, which is not supported: save the table as CSV.</source>
        <extracomment>The first that can read a file is used. Binary formats come first, since the others decode the content. The first bytes of formats that have no reader, by the format&apos;s name.</extracomment>
        <translation>文件为 {format} 格式，不受支持：请将表格另存为 CSV。</translation>
    </message>
    <message>
        <source>The file is a {format} model, not data: give the file that it was trained on.</source>
        <translation>文件是 {format} 模型而非数据：请指定训练它所用的文件。</translation>
    </message>
    <message>
        <source>There is no sheet “{name}”; the file has {names}.</source>
        <translation>没有工作表“{name}”；文件中有：{names}。</translation>
    </message>
    <message>
        <source>none</source>
        <translation>不缩放</translation>
    </message>
    <message>
        <source>RBF</source>
        <extracomment>One step of a formula: the name of an elementwise ONNX operator, and its second operand if it takes one. A feature has an offset if its values are more than this many times their range. LIBSVM&apos;s `kernel_type`. If None, LIBSVM is given precomputed values, and its model file cannot hold the kernel. Whether it is x·y, so that a decision function has one weight per feature. γ scales inversely with this power of a squared length: 1, or ½ if γ multiplies a distance.</extracomment>
        <translation>RBF</translation>
    </message>
    <message>
        <source>linear</source>
        <translation>线性</translation>
    </message>
    <message>
        <source>polynomial</source>
        <translation>多项式</translation>
    </message>
    <message>
        <source>sigmoid</source>
        <translation>sigmoid</translation>
    </message>
    <message>
        <source>Laplacian</source>
        <translation>拉普拉斯</translation>
    </message>
    <message>
        <source>precomputed</source>
        <translation>预先计算</translation>
    </message>
    <message>
        <source>equal</source>
        <extracomment>The value of the option `kernel` that compares every one of KERNELS.</extracomment>
        <translation>相等</translation>
    </message>
    <message>
        <source>balanced</source>
        <translation>平衡</translation>
    </message>
    <message>
        <source>one of {names}, two of those joined by + or *, all or precomputed</source>
        <extracomment>The largest magnitude of a threshold. A run file holds no larger number.</extracomment>
        <translation>{names} 之一、用 + 或 * 连接的其中两个、all 或 precomputed</translation>
    </message>
    <message>
        <source>compare them all</source>
        <translation>全部比较</translation>
    </message>
    <message>
        <source>equal, balanced, or weights above 0 and up to a million, such as a=1,b=5</source>
        <translation>equal、balanced，或大于 0 且不超过一百万的权重，例如 a=1,b=5</translation>
    </message>
    <message>
        <source>a number above 0, such as 4 or 1/13</source>
        <translation>大于 0 的数，例如 4 或 1/13</translation>
    </message>
    <message>
        <source>a number from −{limit:g} to {limit:g}</source>
        <translation>−{limit:g} 到 {limit:g} 之间的数</translation>
    </message>
    <message>
        <source>accuracy</source>
        <extracomment>The label of the heatmap&apos;s colorbar. The score&apos;s key in a candidate&apos;s JSON. The best possible score. The multiplier of scores in a heatmap. The number of blocks in the counts, each with one count per class. The first block counts samples, or misclassified samples. It is 0 if the counts are not per class. Whether the score depends on the ranking of the samples within a fold.</extracomment>
        <translation>识别率</translation>
    </message>
    <message>
        <source>balanced accuracy</source>
        <translation>平衡识别率</translation>
    </message>
    <message>
        <source>weighted accuracy</source>
        <translation>加权识别率</translation>
    </message>
    <message>
        <source>Weighted accuracy in cross-validation, %</source>
        <translation>交叉验证加权识别率（%）</translation>
    </message>
    <message>
        <source>AUC in cross-validation, %</source>
        <translation>交叉验证 AUC，%</translation>
    </message>
    <message>
        <source>F1 in cross-validation, %</source>
        <translation>交叉验证 F1，%</translation>
    </message>
    <message>
        <source>outlier fraction</source>
        <translation>离群点比例</translation>
    </message>
    <message>
        <source>Outliers in cross-validation, %</source>
        <translation>交叉验证中的离群点，%</translation>
    </message>
    <message>
        <source>RMSE in cross-validation</source>
        <translation>交叉验证 RMSE</translation>
    </message>
    <message>
        <source>its predictions overflow; scale the features, or lower γ or the degree</source>
        <extracomment>Counts, usually one per class. They are integers, so their sum does not depend on the order of the folds. Fractions are stored as fixed-point integers with this many fraction bits.</extracomment>
        <translation>预测值溢出；请缩放特征，或降低 γ 或次数</translation>
    </message>
    <message>
        <source>The same seed gives the same split, folds and model.</source>
        <translation>相同的种子会得到相同的划分、分折和模型。</translation>
    </message>
    <message>
        <source>default</source>
        <translation>默认</translation>
    </message>
    <message>
        <source>automatic</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>LIBSVM alone</source>
        <translation>仅用 LIBSVM</translation>
    </message>
    <message>
        <source>One value, in place of a range of logarithms.</source>
        <extracomment>The options `c` and `gamma`, which `Settings.with_options` converts to `log2c` and `log2g`.</extracomment>
        <translation>一个值，代替对数范围。</translation>
    </message>
    <message>
        <source>At random with each class in proportion; the first rows; or in order, which also makes each fold a block of consecutive rows. By default in order if the rows are sorted by a date, and otherwise at random.</source>
        <translation>按类别比例随机选取；取最前面的行；或按顺序选取，此时每一折也是连续的行。默认在各行按日期排序时按顺序，否则随机。</translation>
    </message>
    <message>
        <source>to suit the label</source>
        <translation>视标签而定</translation>
    </message>
    <message>
        <source>Of two classes, the one that a one-class SVM is trained on.</source>
        <translation>两个类别中，用来训练单类 SVM 的那一个。</translation>
    </message>
    <message>
        <source>the commoner one</source>
        <translation>较多的一类</translation>
    </message>
    <message>
        <source>What C is multiplied by in each class. Balanced makes a mistake in a rare class cost more.</source>
        <translation>各类别中 C 所乘的倍数。“平衡”使稀有类别的错误代价更高。</translation>
    </message>
    <message>
        <source>Workers</source>
        <translation>并行数</translation>
    </message>
    <message>
        <source>How many fits run at once. The results are the same with any number.</source>
        <translation>同时进行多少个拟合。无论多少，结果都相同。</translation>
    </message>
    <message>
        <source>all cores</source>
        <translation>全部核心</translation>
    </message>
    <message>
        <source>Automatic warm-starts each fit from a neighbouring solution wherever that is faster than LIBSVM. The final model is LIBSVM&apos;s either way.</source>
        <translation>“自动”会在比 LIBSVM 更快时，用相邻的解对每次拟合做热启动。无论选哪一种，最终模型都由 LIBSVM 拟合。</translation>
    </message>
    <message>
        <source>Otherwise a cell is pruned once it cannot win. The winner is the same.</source>
        <translation>否则，格点一旦不可能胜出就被剪枝。最佳格点不变。</translation>
    </message>
    <message>
        <source>A decision value, or a rule that chooses one on the cross-validation scores.</source>
        <translation>一个决策值，或根据交叉验证得分来选取它的规则。</translation>
    </message>
    <message>
        <source>Give {one} or {other}, not both.</source>
        <translation>请指定 {one} 或 {other}，不要同时指定。</translation>
    </message>
    <message>
        <source>{option} has no effect with this kernel and type of SVM: leave it out.</source>
        <translation>{option} 对这种核函数和 SVM 类型不起作用：请去掉它。</translation>
    </message>
    <message>
        <source>to suit the data</source>
        <translation>视数据而定</translation>
    </message>
    <message>
        <source>Show every setting</source>
        <extracomment>The threshold bar below the result tabs sets these on a trained model, so they have no fields. Options in no group are advanced, and so are these for a built-in endgame. An advanced option is shown if it is set. Emitted with the name of the option that the user edited.</extracomment>
        <translation>显示全部设置</translation>
    </message>
    <message>
        <source>Training data</source>
        <translation>训练数据</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>the winner</source>
        <translation>仅最佳格点</translation>
    </message>
    <message>
        <source>every cell (slow)</source>
        <translation>所有格点（慢）</translation>
    </message>
    <message>
        <source>Then search a fine grid</source>
        <translation>随后搜索细网格</translation>
    </message>
    <message>
        <source>11 × 11 cells around the best one.</source>
        <translation>最佳格点周围的 11 × 11 个格点。</translation>
    </message>
    <message>
        <source>Run every fold of every cell</source>
        <translation>计算所有格点的每一折</translation>
    </message>
    <message>
        <source>My own settings</source>
        <extracomment>The previewed or stored dataset, and the requirements that it was loaded with. The settings that were last loaded. They supply the options that have no field.</extracomment>
        <translation>自定义设置</translation>
    </message>
    <message>
        <source>{count:,} positions</source>
        <translation>{count:,} 个局面</translation>
    </message>
    <message>
        <source>up to {count:,} positions</source>
        <translation>至多 {count:,} 个局面</translation>
    </message>
    <message>
        <source>{count:,} rows</source>
        <translation>{count:,} 个样本</translation>
    </message>
    <message>
        <source>active learning on errors</source>
        <translation>主动学习（错误驱动）</translation>
    </message>
    <message>
        <source>all kernels</source>
        <translation>所有核函数</translation>
    </message>
    <message>
        <source>{count} folds</source>
        <translation>{count} 折</translation>
    </message>
    <message>
        <source>up to {count} folds</source>
        <translation>最多 {count} 折</translation>
    </message>
    <message>
        <source>rook ending</source>
        <translation>王车残局</translation>
    </message>
    <message>
        <source>pawn ending</source>
        <translation>王兵残局</translation>
    </message>
    <message>
        <source>an array</source>
        <translation>数组</translation>
    </message>
    <message>
        <source>Open a file…</source>
        <extracomment>Emitted with the Path of a sample dataset after it is written.</extracomment>
        <translation>打开文件…</translation>
    </message>
    <message>
        <source>Drop a data file here</source>
        <translation>把数据文件拖到这里</translation>
    </message>
    <message>
        <source>CSV, Excel, LIBSVM, ARFF or MATLAB. It stays on this computer.</source>
        <translation>支持 CSV、Excel、LIBSVM、ARFF 和 MATLAB。数据不会离开这台电脑。</translation>
    </message>
    <message>
        <source>Try it</source>
        <extracomment>A widget or layout, optionally paired with its stretch factor. None adds a stretchable space. Emitted with the value that the user selected. Emitted with the value that the user selected. Emitted with the suggested options, as a dict of names and values.</extracomment>
        <translation>试一试</translation>
    </message>
    <message>
        <source>Heatmap</source>
        <extracomment>Emitted with the candidate&apos;s ParameterSet and its kernel&apos;s name.</extracomment>
        <translation>热力图</translation>
    </message>
    <message>
        <source>Click to fit this cell and see its results.</source>
        <translation>点击即可拟合此格点并查看结果。</translation>
    </message>
    <message>
        <source>What varies along the curve, while the rest stays as it is in this model.</source>
        <extracomment>A curve with a higher estimated CPU time than this is computed only on request. The delay before an automatic computation, in case the user clicks another candidate. Cancels the running computation. None if there is none.</extracomment>
        <translation>曲线上变化的量；其余参数与当前模型相同。</translation>
    </message>
    <message>
        <source>Learning curve</source>
        <translation>学习曲线</translation>
    </message>
    <message>
        <source>Draw it</source>
        <translation>绘制</translation>
    </message>
    <message>
        <source>It takes some more fits, in the background.</source>
        <translation>需要在后台再做一些拟合。</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Where both scores are poor, the model is too simple: it underfits. Where it does much better on its training rows than in cross-validation, it overfits.</source>
        <translation>两个得分都差时，模型过于简单，即欠拟合。训练集上的得分远高于交叉验证时，即过拟合。</translation>
    </message>
    <message>
        <source>Values</source>
        <translation>数值</translation>
    </message>
    <message>
        <source>Coarse</source>
        <translation>粗</translation>
    </message>
    <message>
        <source>Fine</source>
        <translation>细</translation>
    </message>
    <message>
        <source>The finished cells are kept.</source>
        <translation>已完成的格点会保留。</translation>
    </message>
    <message>
        <source>Use the best so far</source>
        <translation>使用目前最佳</translation>
    </message>
    <message>
        <source>Discard</source>
        <translation>放弃</translation>
    </message>
    <message>
        <source>The best cell is then fitted to all the training rows.</source>
        <translation>随后用全部训练行拟合最佳格点。</translation>
    </message>
    <message>
        <source>Complete all cells</source>
        <translation>补全所有格点</translation>
    </message>
    <message>
        <source>Each cell is one choice of the parameters, which cross-validation then scores.</source>
        <extracomment>Names the heatmap&apos;s run while the form holds different settings.</extracomment>
        <translation>每个格点是一组参数，由交叉验证为它打分。</translation>
    </message>
    <message>
        <source>Preparing the data</source>
        <translation>正在准备数据</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Trained at: {cell}</source>
        <translation>训练参数：{cell}</translation>
    </message>
    <message>
        <source>A stopped search is waiting: resume it or discard it.</source>
        <translation>有一个已停止的搜索：请继续或放弃它。</translation>
    </message>
    <message>
        <source>Best so far: {cell}</source>
        <translation>目前最优：{cell}</translation>
    </message>
    <message>
        <source>Your pick: {cell}</source>
        <translation>你的选择：{cell}</translation>
    </message>
    <message>
        <source>Best: {cell}</source>
        <translation>最优：{cell}</translation>
    </message>
    <message>
        <source>{symbol} of this model</source>
        <translation>当前模型的 {symbol}</translation>
    </message>
    <message>
        <source>Click any cell to try it.</source>
        <translation>点击任一格点即可试用。</translation>
    </message>
    <message>
        <source>On its training rows: {score}.</source>
        <translation>训练样本上：{score}。</translation>
    </message>
    <message>
        <source>Leave-one-out: {score}.</source>
        <translation>留一法：{score}。</translation>
    </message>
    <message>
        <source>This is a long search. On a sample of the rows it would take a minute or so.</source>
        <translation>这次搜索耗时很长。只用一部分行的话，一分钟左右即可完成。</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Resume the stopped search.</source>
        <translation>继续已停止的搜索。</translation>
    </message>
    <message>
        <source>Discard the stopped search and its cells.</source>
        <translation>放弃已停止的搜索及其格点。</translation>
    </message>
    <message>
        <source>Run the remaining folds of the pruned cells.</source>
        <translation>为被剪枝的格点补齐剩余各折。</translation>
    </message>
    <message>
        <source>Search on {rows:,} rows</source>
        <translation>用 {rows:,} 行搜索</translation>
    </message>
    <message>
        <source>This search of {data} was left unfinished.</source>
        <translation>对 {data} 的这次搜索尚未完成。</translation>
    </message>
    <message>
        <source>Active learning selects hard rows, so the scores are low.</source>
        <translation>主动学习选出的是难分的行，因此得分偏低。</translation>
    </message>
    <message>
        <source>Choose a directory for the export</source>
        <translation>选择存放导出文件的文件夹</translation>
    </message>
    <message>
        <source>&amp;View</source>
        <extracomment>Emitted with whether presentation mode should be on.</extracomment>
        <translation>视图(&amp;V)</translation>
    </message>
    <message>
        <source>Presentation mode</source>
        <translation>演示模式</translation>
    </message>
    <message>
        <source>Presentation mode: the whole screen and large text, for a projector (F5)</source>
        <translation>演示模式：全屏、大字，适合投影（F5）</translation>
    </message>
    <message>
        <source>Follow the system</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>Theme</source>
        <translation>主题</translation>
    </message>
    <message>
        <source>Light</source>
        <translation>浅色</translation>
    </message>
    <message>
        <source>Dark</source>
        <translation>深色</translation>
    </message>
    <message>
        <source>How an SVM works</source>
        <extracomment>Emitted with the selected `Lesson` or `BoardTutorial`.</extracomment>
        <translation>SVM 的原理</translation>
    </message>
    <message>
        <source>What the scores mean</source>
        <translation>各项得分的含义</translation>
    </message>
    <message>
        <source>On the board, the arrow keys move a cursor, Space picks up and puts down, and Escape lets go.</source>
        <translation>在棋盘上，方向键移动光标，空格键拿起或放下棋子，Esc 键取消。</translation>
    </message>
    <message>
        <source>In a game, the arrow keys step through its moves and variations, until Space calls the cursor.</source>
        <translation>对局中，方向键用来浏览着法和变着；按空格键唤出光标后则移动光标。</translation>
    </message>
    <message>
        <source>In a list of rows, the arrow keys walk through them on the board.</source>
        <translation>在样本列表中，用方向键可在棋盘上逐个查看。</translation>
    </message>
    <message>
        <source>In the Why? tab, Tab moves between the support vectors, and Space shows the focused one on the left.</source>
        <translation>在“为什么？”标签页中，用 Tab 键依次选中各支持向量，按空格键把它显示在左侧。</translation>
    </message>
    <message>
        <source>Built with LIBSVM by Chih-Chung Chang and Chih-Jen Lin, python-chess, Qt, numpy and matplotlib.</source>
        <translation>它基于 Chih-Chung Chang 和 Chih-Jen Lin 的 LIBSVM，以及 python-chess、Qt、numpy 和 matplotlib。</translation>
    </message>
    <message>
        <source>The menus show every other shortcut.</source>
        <translation>其他快捷键都显示在菜单中。</translation>
    </message>
    <message>
        <source>Free software under the GNU General Public License, version 3 or later.</source>
        <translation>本程序是自由软件，遵循 GNU 通用公共许可证第 3 版或更高版本。</translation>
    </message>
    <message>
        <source>&amp;Help</source>
        <extracomment>Emitted with the `Lesson` to show in the playground.</extracomment>
        <translation>帮助(&amp;H)</translation>
    </message>
    <message>
        <source>Keyboard</source>
        <translation>键盘操作</translation>
    </message>
    <message>
        <source>About Endgame SVM</source>
        <translation>关于 Endgame SVM</translation>
    </message>
    <message>
        <source>Summary</source>
        <translation>概要</translation>
    </message>
    <message>
        <source>Why?</source>
        <translation>为什么？</translation>
    </message>
    <message>
        <source>History</source>
        <translation>历史</translation>
    </message>
    <message>
        <source>List</source>
        <extracomment>The page&apos;s height minus its width, in pixels, when a square board fits exactly beside its controls. The page&apos;s fraction of the width, or None until the user moves the handle. The read options, dataset and SVM type of the latest imported table, shown until the data page has a run. Whether the playground&apos;s next run opens the Support vectors tab, which explains its plot.</extracomment>
        <translation>列表</translation>
    </message>
    <message>
        <source>&amp;Points</source>
        <translation>点(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Search</source>
        <translation>搜索(&amp;S)</translation>
    </message>
    <message>
        <source>The tabs appear here once the points can be fitted and cross-validated.</source>
        <translation>当这些点足以拟合并做交叉验证时，这里会显示各个标签页。</translation>
    </message>
    <message>
        <source>{name} is trained: {metric}.</source>
        <translation>{name} 已训练完成：{metric}。</translation>
    </message>
    <message>
        <source>The file is ready. Press Train when this search has ended.</source>
        <translation>文件已就绪。当前搜索结束后，请按“训练”。</translation>
    </message>
    <message>
        <source>Endgames</source>
        <translation>残局</translation>
    </message>
    <message>
        <source>Your data</source>
        <translation>我的数据</translation>
    </message>
    <message>
        <source>This model is temporary. Save it to the history.</source>
        <translation>此模型是临时的。把它存入历史。</translation>
    </message>
    <message>
        <source>Models</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Trial threshold {value:.3g}</source>
        <translation>试用阈值 {value:.3g}</translation>
    </message>
    <message>
        <source>The run is not in the history, so save it from the File menu. {reason}</source>
        <extracomment>The run&apos;s file, or None until it has been saved. Whether the run is excluded from the history until the user saves it. A run that the user opened has become the current run. The run, its threshold, its positive class or its evaluation rows have changed. Emitted with a run that finished after the user had left its page, and is therefore not shown. Emitted with a run that finished after the playground&apos;s points had changed. Showing it would replace them. The non-bundled runs that have been shown, most recent first. The position or row selected on the page, as one dataset row, or None if the model does not support it. The SVM&apos;s move, if `sample` is the position after that move instead of the one on the board. Whether the user has switched pages since the latest search was started. The playground&apos;s current scene, once that page has been built.</extracomment>
        <translation>本次训练未能存入历史，请从“文件”菜单保存。{reason}</translation>
    </message>
    <message>
        <source>one of {choices}</source>
        <extracomment>The placeholder for the value in the command&apos;s help. Each value is a display name, or an object with a `display_name`. It is not copied, so a registry can grow later.</extracomment>
        <translation>{choices} 之一</translation>
    </message>
    <message>
        <source>an integer from {low:,} to {high:,}</source>
        <translation>{low:,} 到 {high:,} 之间的整数</translation>
    </message>
    <message>
        <source>{one} or {other}</source>
        <translation>{one} 或 {other}</translation>
    </message>
    <message>
        <source>a finite number</source>
        <translation>有限的数</translation>
    </message>
    <message>
        <source>a name</source>
        <translation>一个名称</translation>
    </message>
    <message>
        <source>a name or a list of names</source>
        <translation>一个名称或名称列表</translation>
    </message>
    <message>
        <source>a file path</source>
        <translation>文件路径</translation>
    </message>
    <message>
        <source>{option} must be {expected}, not “{value}”.</source>
        <extracomment>The name in the Python API and in run files. The command-line flag has hyphens in place of underscores. The meaning of a default of None, such as &quot;all cores&quot;. A predicate for whether the option has any effect in a given configuration; see `training.options`. False if cross-validation results stay valid when only this option changes. True is the safe default.</extracomment>
        <translation>{option} 必须是{expected}，而不是“{value}”。</translation>
    </message>
    <message>
        <source>The MATLAB file is damaged, or of version 7.3: save it with the option -v7.</source>
        <translation>MATLAB 文件已损坏，或是 7.3 版格式：请用 -v7 选项保存。</translation>
    </message>
    <message>
        <source>The file is in Orange&apos;s format.</source>
        <extracomment>A lower-case role, an upper-case type or both, before &quot;#&quot; and the name. Either list may be shorter than `names`.</extracomment>
        <translation>该文件是 Orange 格式。</translation>
    </message>
    <message>
        <source>Of the workbook&apos;s {count} sheets, “{name}” is read; {option} chooses another.</source>
        <extracomment>The first and the last cell of a merged range, each as (row, column) counted from 0.</extracomment>
        <translation>工作簿有 {count} 个工作表，读取的是“{name}”；可用 {option} 另选。</translation>
    </message>
    <message>
        <source>A sheet reaches to column {column} and row {row}, far past its table: delete the stray cell.</source>
        <translation>有一个工作表延伸到 {column} 列、第 {row} 行，远超其表格范围：请删除多余的单元格。</translation>
    </message>
    <message>
        <source>The workbook is damaged, or has a password ({reason}).</source>
        <translation>工作簿已损坏，或设有密码（{reason}）。</translation>
    </message>
    <message>
        <source>Which column is the label?</source>
        <translation>哪一列是标签？</translation>
    </message>
    <message>
        <source>Is one of the columns a label?</source>
        <translation>其中有一列是标签吗？</translation>
    </message>
    <message>
        <source>“{name}” has {count:,} different numbers, so it is a continuous target: give {regression}, choose another column with {label} or, if they are classes, give {categorical}.</source>
        <translation>“{name}”有 {count:,} 个不同的数，因此是连续量：请给出 {regression}，或用 {label} 另选一列；如果它们是类别，请给出 {categorical}。</translation>
    </message>
    <message>
        <source>“{name}” has {count:,} different numbers, so it is learnt by regression; if they are classes, give {categorical}.</source>
        <translation>“{name}”有 {count:,} 个不同的数，因此作为连续量用回归来学习；如果它们是类别，请给出 {categorical}。</translation>
    </message>
    <message>
        <source>To leave “{name}” ({values}) out, give {option}.</source>
        <translation>要排除“{name}”（{values}），请给出 {option}。</translation>
    </message>
    <message>
        <source>To use every column, give {option}.</source>
        <translation>要使用所有列，请给出 {option}。</translation>
    </message>
    <message>
        <source>its worker process crashed or was killed</source>
        <translation>其工作进程崩溃或被终止</translation>
    </message>
    <message>
        <source>A worker process could not start: {reason}</source>
        <extracomment>The estimated work above which processes are worth their startup time. The memory limit for all workers together. A single worker may exceed it. The memory of an idle worker. It imports the parent&apos;s copy of the package, with the parent&apos;s `sys.path`, and never the user&apos;s main script. It starts a frozen executable as a worker; see resources/bundle/worker_hook.py. By default glibc returns each fit&apos;s memory to the system, and the next fit incurs page faults to get it back. Pairs of a worker and a message from it, which is a result or a JobFinished. One token for each active `limit_blas_threads` context. By file path, each limited library&apos;s controller and its thread count before the first limit.</extracomment>
        <translation>工作进程无法启动：{reason}</translation>
    </message>
    <message>
        <source>Rows with no labels can only be searched for outliers: give their labels, or {one_class}.</source>
        <extracomment>A question describes the values of this many candidates, and names at most the second number. Their indices, the likeliest first.</extracomment>
        <translation>没有标签的行只能用来寻找离群点：请给出标签，或给出 {one_class}。</translation>
    </message>
    <message>
        <source>No column is taken as a label; {option} names one of two classes to judge the model by.</source>
        <translation>没有任何一列被当作标签；可用 {option} 指定一个含两个类别的列来评判模型。</translation>
    </message>
    <message>
        <source>“{name}” is “{label}” throughout, so it is left out and the rows count as unlabelled.</source>
        <translation>“{name}”全都是“{label}”，因此不使用该列，这些行视为没有标签。</translation>
    </message>
    <message>
        <source>“{name}” has {count:,} values, and outliers are judged by two: give {unlabelled} to do without.</source>
        <translation>“{name}”有 {count:,} 种取值，而评判离群点只能用两种：可给出 {unlabelled} 不使用它。</translation>
    </message>
    <message>
        <source>“{name}” has {count:,} values, and outliers are judged by two: leave it out with {ignore}, use it as a feature with {unlabelled}, or choose another column with {label}.</source>
        <translation>“{name}”有 {count:,} 种取值，而评判离群点只能用两种：可用 {ignore} 排除它，用 {unlabelled} 把它当作特征，或用 {label} 另选一列。</translation>
    </message>
    <message>
        <source>Other candidates: {options}.</source>
        <translation>其他候选列：{options}。</translation>
    </message>
    <message>
        <source>{count:,} more can be given by name or as &apos;#N&apos;.</source>
        <translation>另有 {count:,} 列可用列名或 &apos;#N&apos; 指定。</translation>
    </message>
    <message>
        <source>{count:,} distinct values</source>
        <translation>{count:,} 个不同的值</translation>
    </message>
    <message>
        <source>continuous, from {low:g} to {high:g}</source>
        <translation>从 {low:g} 到 {high:g} 的连续量</translation>
    </message>
    <message>
        <source>Regression needs numbers, and “{name}” holds words such as “{text}”: give {classes} to learn them.</source>
        <translation>回归需要数值，而“{name}”含有“{text}”这样的文字：要学习它们，请给出 {classes}。</translation>
    </message>
    <message>
        <source>For “{name}” ({values}), give {option}.</source>
        <translation>如果是“{name}”（{values}），请给出 {option}。</translation>
    </message>
    <message>
        <source>{rows:,} sparse rows of {features:,} features.</source>
        <translation>{rows:,} 行稀疏数据，{features:,} 个特征。</translation>
    </message>
    <message>
        <source>Values that are not 0</source>
        <translation>不为 0 的值</translation>
    </message>
    <message>
        <source>{rows:,} rows of a kernel matrix of {size:,} samples.</source>
        <translation>核矩阵的 {rows:,} 行，矩阵共 {size:,} 个样本。</translation>
    </message>
    <message>
        <source>moves to mate</source>
        <extracomment>Every column of the training table, used or not. Empty for a built-in endgame. Sparse rows have only the label&apos;s name here and no `feature_indices`: every other column is a feature. Whether `names` are the table&apos;s own. None for unlabelled rows. The column that identifies a row, and the one that names its subject. The date column by which the rows are sorted, and whether the latest row is first. The unit that was removed from a continuous label, such as &quot;%&quot;. How the training file was decoded, as in `TableMetadata`. Later files are decoded in the same way. In LIBSVM&apos;s format, the index of the first feature, and the features that are 0 in every training row. The numbers that stand for a chess board&apos;s first file and first rank. Of two classes, the default positive one is first. More classes are in natural order. Each class as a program passed it. Empty if the labels came from a file.</extracomment>
        <translation>将杀步数</translation>
    </message>
    <message>
        <source>Only {share:.2g}% of the values are not 0, so the rows are kept sparse.</source>
        <translation>只有 {share:.2g}% 的值不为 0，因此按稀疏格式保存。</translation>
    </message>
    <message>
        <source>Tables and exports number the features from 1, so index 0 is feature 1.</source>
        <translation>表格和导出文件从 1 开始给特征编号，因此索引 0 即特征 1。</translation>
    </message>
    <message>
        <source>No column is left to learn from.</source>
        <extracomment>K(i, j) and K(j, i) may differ by this fraction of the greatest magnitude, as rounded text does.</extracomment>
        <translation>没有可供学习的列。</translation>
    </message>
    <message>
        <source>The rows are those of a precomputed kernel matrix.</source>
        <translation>这些行来自预先计算的核矩阵。</translation>
    </message>
    <message>
        <source>Every position is a draw, so none has moves to mate.</source>
        <translation>所有局面都是和棋，没有将杀步数。</translation>
    </message>
    <message>
        <source>Draws have no moves to mate, and are left out: {count:,}.</source>
        <translation>和棋没有将杀步数，已排除：{count:,} 个。</translation>
    </message>
    <message>
        <source>The label is the number of moves to mate, from the tablebase.</source>
        <translation>标签是将杀步数，取自残局库。</translation>
    </message>
    <message>
        <source>There is only one row, and outliers can only be told among several.</source>
        <translation>只有一行数据，而离群点只能在多行之中判断。</translation>
    </message>
    <message>
        <source>Formulas are written as in Python: a comparison is 1 if it holds, else 0, and % is the remainder.</source>
        <extracomment>The integer value of each term by name, with one entry per row.</extracomment>
        <translation>公式按 Python 的写法：比较成立为 1，否则为 0；% 表示取余。</translation>
    </message>
    <message>
        <source>plain coordinates</source>
        <translation>原始坐标</translation>
    </message>
    <message>
        <source>Each piece&apos;s file and rank as a number, as in the course.</source>
        <translation>每个棋子的直线和横线各用一个数表示，与课程中相同。</translation>
    </message>
    <message>
        <source>coordinates in steps</source>
        <translation>阶梯坐标</translation>
    </message>
    <message>
        <source>geometry</source>
        <translation>几何特征</translation>
    </message>
    <message>
        <source>detailed geometry</source>
        <translation>详细几何特征</translation>
    </message>
    <message>
        <source>Each file and rank in thermometer encoding: one bit for each file or rank that it exceeds.</source>
        <translation>每条直线和横线采用温度计编码：每超过一条线就有一位为 1。</translation>
    </message>
    <message>
        <source>Chess concepts such as distances, edges and king races. Designed to separate wins from draws.</source>
        <translation>距离、边线、王的赛跑等国际象棋概念。用于区分胜局与和棋。</translation>
    </message>
    <message>
        <source>Geometry together with the exact squares. Designed to predict the number of moves to mate.</source>
        <translation>几何特征加上确切的格子。用于预测将杀步数。</translation>
    </message>
    <message>
        <source>wk is the white king, wp the white pawn and bk the black king.</source>
        <extracomment>The coordinates whose range in a canonical position is not 1 to 8.</extracomment>
        <translation>wk 是白王，wp 是白兵，bk 是黑王。</translation>
    </message>
    <message>
        <source>wk is the white king, wr the white rook and bk the black king.</source>
        <translation>wk 是白王，wr 是白车，bk 是黑王。</translation>
    </message>
    <message>
        <source>{names} are their files (a is 1, h is 8) and ranks (1 to 8) after folding.</source>
        <translation>{names} 是折叠后它们所在的直线（a 为 1，h 为 8）和横线（1 至 8）。</translation>
    </message>
    <message>
        <source>white_to_move is 1 if White is to move and 0 if Black is.</source>
        <translation>白方走棋时 white_to_move 为 1，黑方走棋时为 0。</translation>
    </message>
    <message>
        <source>If the pawn is on files e to h, mirror the files (a and h change places).</source>
        <translation>如果兵在 e 至 h 线，则左右翻转（a 线与 h 线互换）。</translation>
    </message>
    <message>
        <source>If the white king is on files e to h, mirror the files (a and h change places).</source>
        <translation>如果白王在 e 至 h 线，则左右翻转（a 线与 h 线互换）。</translation>
    </message>
    <message>
        <source>If the white king is on ranks 5 to 8, mirror the ranks (1 and 8 change places).</source>
        <translation>如果白王在第 5 至 8 横线，则上下翻转（第 1 与第 8 横线互换）。</translation>
    </message>
    <message>
        <source>Take the first of white king, black king and rook that is off the a1-h8 diagonal. If it is above the diagonal (its rank is greater than its file), swap every piece&apos;s file and rank.</source>
        <translation>按白王、黑王、车的顺序，取第一个不在 a1-h8 对角线上的棋子。如果它在对角线上方（横线序号大于直线序号），则交换每个棋子的直线和横线。</translation>
    </message>
    <message>
        <source>Separable</source>
        <extracomment>Returns an array of shape (point_count, 2) for each class. The example&apos;s SVM settings, in a scene without points. The keys are stored in the preferences, as `Scene.example`.</extracomment>
        <translation>线性可分</translation>
    </message>
    <message>
        <source>One outlier</source>
        <translation>一个离群点</translation>
    </message>
    <message>
        <source>Overlapping</source>
        <translation>相互重叠</translation>
    </message>
    <message>
        <source>XOR</source>
        <translation>异或</translation>
    </message>
    <message>
        <source>Ring</source>
        <translation>圆环</translation>
    </message>
    <message>
        <source>Two moons</source>
        <translation>双月牙</translation>
    </message>
    <message>
        <source>Spiral</source>
        <translation>螺旋</translation>
    </message>
    <message>
        <source>Three classes</source>
        <translation>三个类别</translation>
    </message>
    <message>
        <source>Clusters and outliers</source>
        <translation>两簇与离群点</translation>
    </message>
    <message>
        <source>Many lines may separate two classes. An SVM chooses the one with the widest empty margin around it. The margin&apos;s edges are at f(x) = ±1, and its width is 2/‖w‖. Only the points on the edges determine it: they are the support vectors.</source>
        <translation>能分开两类的直线有很多，SVM 选的是间隔最宽的那一条。间隔的两条边界在 f(x) = ±1 处，宽度为 2/‖w‖。它只由边界上的点决定，这些点就是支持向量。</translation>
    </message>
    <message>
        <source>Drag a circled point, and the margin follows. Drag any other, and nothing moves.</source>
        <translation>拖动带圈的点，间隔会跟着变化；拖动其他点则毫无变化。</translation>
    </message>
    <message>
        <source>Where classes overlap, no margin is empty. A point may then violate the margin by a slack ξ, at a cost. With ξ below 1 it is inside the margin, but classified correctly; above 1 it is misclassified. The SVM minimises ½‖w‖² + C Σξ.</source>
        <translation>两类重叠时，间隔内不可能没有样本。这时允许样本越过间隔边界，越过的量 ξ 称为松弛变量，并为此付出代价。ξ 小于 1 时样本在间隔内，分类仍正确；大于 1 时就被分错。SVM 最小化 ½‖w‖² + C Σξ。</translation>
    </message>
    <message>
        <source>Each thin line is a point&apos;s slack. Drag a point across the margin, and see its slack grow.</source>
        <translation>每条细线是一个点的松弛变量。把一个点拖过间隔，看它的松弛变量如何增大。</translation>
    </message>
    <message>
        <source>Points that no line can separate may be separated by a hyperplane, after a feature map into more dimensions. An SVM needs only dot products there, and a kernel K(x, x′) gives those without computing the map. In the original space, the hyperplane is a curve.</source>
        <translation>直线分不开的点，经特征映射到更高维后也许能被超平面分开。SVM 在那里只需要内积，而核函数 K(x, x′) 不必计算映射就能给出内积。这个超平面在原空间中是一条曲线。</translation>
    </message>
    <message>
        <source>Drag to rotate the view. The plane cuts the paraboloid in a circle, which is the boundary in 2D.</source>
        <translation>拖动可旋转视角。平面与抛物面交于一个圆，它就是二维中的决策边界。</translation>
    </message>
    <message>
        <source>C is the cost of slack. A large C narrows the margin to classify every training point correctly, even an outlier. A small C accepts a few errors, for a wide margin that often does better on new points. Cross-validation finds the balance.</source>
        <translation>C 是松弛变量的代价。C 大时，间隔会收窄，力求分对每个训练点，包括离群点。C 小时，会容许少数错误以换取更宽的间隔，在新样本上往往表现更好。交叉验证可以找到两者的平衡。</translation>
    </message>
    <message>
        <source>One outlying circle has narrowed the margin. Lower C until the SVM misclassifies it.</source>
        <translation>一个离群的圆点挤窄了间隔。减小 C，直到 SVM 把它分错。</translation>
    </message>
    <message>
        <source>In the RBF kernel, exp(−γ‖x − x′‖²), γ sets how far a point&apos;s contribution reaches. A small γ reaches far, and gives a boundary that is almost straight. A large γ encloses each point in its own region: it overfits the training points, and fails on new ones.</source>
        <translation>在高斯核 exp(−γ‖x − x′‖²) 中，γ 决定一个点的贡献能传多远。γ 小时传得远，边界近乎直线。γ 大时每个点都被单独圈成一个区域：模型对训练点过拟合，遇到新样本就会出错。</translation>
    </message>
    <message>
        <source>This γ overfits. Lower it until the two moons appear, and then until it underfits.</source>
        <translation>这个 γ 过拟合了。减小它，直到两弯月牙显现；再继续减小，直到欠拟合。</translation>
    </message>
    <message>
        <source>Instead of w, the dual problem finds a weight α from 0 to C for each point, with w = Σ α y φ(x). α is 0 outside the margin, between 0 and C on its edge, and C past it. The dual&apos;s maximum equals the primal&apos;s minimum, which proves the fit optimal.</source>
        <translation>对偶问题不直接求 w，而是为每个点求一个 0 到 C 之间的权重 α，使 w = Σ α y φ(x)。间隔之外 α 为 0，间隔边界上介于 0 与 C 之间，越过边界则等于 C。对偶问题的最大值等于原问题的最小值，这证明了解是最优的。</translation>
    </message>
    <message>
        <source>Drag a point into the margin. On the right its α goes from 0 to C, and the two objectives meet.</source>
        <translation>把一个点拖进间隔。右侧它的 α 会从 0 变到 C，而两个目标值始终相等。</translation>
    </message>
    <message>
        <source>Wave</source>
        <translation>波浪</translation>
    </message>
    <message>
        <source>{name} has no points.</source>
        <extracomment>Points are centred and rescaled if their largest absolute coordinate is outside this range.</extracomment>
        <translation>{name} 中没有点。</translation>
    </message>
    <message>
        <source>Line {line} of {name} is not a point: x, y and, in every line or in none, a class.</source>
        <translation>{name} 的第 {line} 行不是一个点：每行应为 x、y，以及类别（各行都有或都没有）。</translation>
    </message>
    <message>
        <source>{name} cannot be read: {reason}.</source>
        <translation>无法读取 {name}：{reason}。</translation>
    </message>
    <message>
        <source>{name} has {count:,} classes, but the playground supports at most 3.</source>
        <translation>{name} 有 {count:,} 个类别，而实验场最多支持三个。</translation>
    </message>
    <message>
        <source>Click to add points.</source>
        <extracomment>A slack below this value comes from LIBSVM&apos;s stopping tolerance, and is not a margin violation.</extracomment>
        <translation>点击以添加点。</translation>
    </message>
    <message>
        <source>Choose another class on the right, and add points of that too.</source>
        <translation>请在右侧另选一个类别，再添加一些点。</translation>
    </message>
    <message>
        <source>circle</source>
        <extracomment>The name of every dataset that is built from a scene. Each class is named after its marker&apos;s shape.</extracomment>
        <translation>圆形</translation>
    </message>
    <message>
        <source>square</source>
        <translation>方形</translation>
    </message>
    <message>
        <source>triangle</source>
        <translation>三角形</translation>
    </message>
    <message>
        <source>The playground holds at most {limit:,} points.</source>
        <extracomment>The minimum half-width and half-height of the visible area. The maximum absolute value of a point&apos;s x and y. Each feature map computes a third feature, z, from rows of x and y. The height in the 3D view that is the model&apos;s decision value. The choices of z in the 3D view. A point&apos;s x, y and class. The points. A key of TASKS. The key in EXAMPLES of the example that the points came from, or &quot;&quot;. A key of FEATURE_MAPS, or &quot;&quot; if the features are x and y alone. A weighting mode, or a weight for each of CLASS_NAMES. None selects the kernel&apos;s default.</extracomment>
        <translation>实验场最多容纳 {limit:,} 个点。</translation>
    </message>
    <message>
        <source>Column</source>
        <translation>列</translation>
    </message>
    <message>
        <source>Each column was shuffled {repeats} times among {rows:,} test rows.</source>
        <translation>每一列都在 {rows:,} 个测试样本间打乱了 {repeats} 次。</translation>
    </message>
    <message>
        <source>Each column was shuffled {repeats} times among {rows:,} rows, as there are no test rows.</source>
        <translation>由于没有测试行，每一列在 {rows:,} 行中打乱了 {repeats} 次。</translation>
    </message>
    <message>
        <source>Weights towards “{name}”</source>
        <translation>指向“{name}”的权重</translation>
    </message>
    <message>
        <source>Scaled</source>
        <translation>归一化后</translation>
    </message>
    <message>
        <source>Per unit</source>
        <translation>每单位</translation>
    </message>
    <message>
        <source>Feature</source>
        <translation>特征</translation>
    </message>
    <message>
        <source>Outlier fraction</source>
        <extracomment>Without labels, γ is 1 / (this factor × the total variance). With a narrower kernel, a distant outlier would form its own piece of the boundary, and have a decision value of 0.</extracomment>
        <translation>离群点比例</translation>
    </message>
    <message>
        <source>errors: {count:,}</source>
        <translation>错误：{count:,} 个</translation>
    </message>
    <message>
        <source>The accuracy of always predicting the majority class.</source>
        <translation>总是预测多数类所得到的识别率。</translation>
    </message>
    <message>
        <source>False-positive rate</source>
        <translation>假正例率</translation>
    </message>
    <message>
        <source>The mean absolute error, in the label&apos;s units.</source>
        <translation>平均绝对误差，单位与标签相同。</translation>
    </message>
    <message>
        <source>mean baseline: {figure}</source>
        <translation>均值基线：{figure}</translation>
    </message>
    <message>
        <source>Fitted ε</source>
        <translation>拟合得到的 ε</translation>
    </message>
    <message>
        <source>The data, {data}, has {rows:,} rows, encoded as {features:,} features.</source>
        <translation>数据“{data}”有 {rows:,} 个样本，每个样本编码为 {features:,} 个特征。</translation>
    </message>
    <message>
        <source>The regression target is “{name}”.</source>
        <translation>回归目标是“{name}”。</translation>
    </message>
    <message>
        <source>They have no labels, and the aim is to rank the outliers.</source>
        <translation>样本没有标签，目标是对离群点排序。</translation>
    </message>
    <message>
        <source>, </source>
        <translation>、</translation>
    </message>
    <message>
        <source>There are {count} classes: {names}.</source>
        <translation>共有 {count} 个类别：{names}。</translation>
    </message>
    <message>
        <source>The model was fitted to all {train:,} rows, and ranks those same rows.</source>
        <translation>模型用全部 {train:,} 个样本拟合，并对这些样本排序。</translation>
    </message>
    <message>
        <source>All {train:,} rows were used for training, so every score comes from cross-validation.</source>
        <translation>全部 {train:,} 个样本都用于训练，因此所有分数都来自交叉验证。</translation>
    </message>
    <message>
        <source>{train:,} rows were used for training, and {test:,} from a separate file for the test.</source>
        <translation>{train:,} 个样本用于训练，另一文件中的 {test:,} 个样本用于测试。</translation>
    </message>
    <message>
        <source>The earliest {train:,} rows were used for training, and the latest {test:,} for the test.</source>
        <translation>最早的 {train:,} 行用于训练，最晚的 {test:,} 行用于测试。</translation>
    </message>
    <message>
        <source>The first {train:,} rows were used for training, and the other {test:,} for the test.</source>
        <translation>前 {train:,} 个样本用于训练，其余 {test:,} 个用于测试。</translation>
    </message>
    <message>
        <source>{train:,} rows were chosen for training with the seed {seed}, and {test:,} were kept for the test.</source>
        <translation>以随机种子 {seed} 选出 {train:,} 个样本用于训练，留出 {test:,} 个用于测试。</translation>
    </message>
    <message>
        <source>Each fold is a block of consecutive rows.</source>
        <translation>每一折都是连续的行。</translation>
    </message>
    <message>
        <source>Each subject&apos;s rows stayed on one side of every split.</source>
        <translation>同一个体的各行在每次划分中都位于同一侧。</translation>
    </message>
    <message>
        <source>The features were scaled by the training rows alone ({scaling}).</source>
        <translation>特征仅依据训练样本进行了归一化（{scaling}）。</translation>
    </message>
    <message>
        <source>The features were not scaled.</source>
        <translation>特征未经归一化。</translation>
    </message>
    <message>
        <source>The model is LIBSVM&apos;s {svm} with the {kernel} kernel.</source>
        <translation>模型是 LIBSVM 的 {svm}，核函数为{kernel}。</translation>
    </message>
    <message>
        <source>It was fitted to the rows of “{name}” alone.</source>
        <translation>模型只用“{name}”的样本拟合。</translation>
    </message>
    <message>
        <source>The multi-class strategy is {scheme}.</source>
        <translation>多分类策略：{scheme}。</translation>
    </message>
    <message>
        <source>{cells:,} parameter candidates were compared by {measure}, in {validation} on {rows:,} rows.</source>
        <translation>在 {rows:,} 个样本上用{validation}，按{measure}比较了 {cells:,} 组候选参数。</translation>
    </message>
    <message>
        <source>A candidate was pruned as soon as it could not win.</source>
        <translation>一组候选参数一旦不可能胜出即被剪枝。</translation>
    </message>
    <message>
        <source>The candidate {cell}, at {score}, was selected manually and fitted to all the training rows.</source>
        <translation>手动选定了 {cell}（{score}），并用全部训练样本拟合。</translation>
    </message>
    <message>
        <source>The model keeps the parameters of the last active learning round, {cell}, at {score}.</source>
        <translation>模型沿用主动学习最后一轮的参数 {cell}，得分为 {score}。</translation>
    </message>
    <message>
        <source>The class weights are: {weights}.</source>
        <translation>类别权重：{weights}。</translation>
    </message>
    <message>
        <source>{count}-fold cross-validation</source>
        <translation>{count} 折交叉验证</translation>
    </message>
    <message>
        <source>leave-one-out cross-validation</source>
        <translation>留一法交叉验证</translation>
    </message>
    <message>
        <source>The parameters were given as {cell}; in {validation} their {measure} is {score}.</source>
        <translation>参数给定为 {cell}；在{validation}中，其{measure}为 {score}。</translation>
    </message>
    <message>
        <source>Each kernel was searched on the same folds.</source>
        <translation>各核函数使用相同的折进行搜索。</translation>
    </message>
    <message>
        <source>The best, {cell}, at {score}, was then fitted to all the training rows.</source>
        <translation>随后用全部训练样本拟合了最优的一组：{cell}（{score}）。</translation>
    </message>
    <message>
        <source>set by hand</source>
        <translation>手动设定</translation>
    </message>
    <message>
        <source>The threshold is {value} ({how}).</source>
        <translation>阈值为 {value}（{how}）。</translation>
    </message>
    <message>
        <source>No test row took part in the scaling, the search or the fit.</source>
        <translation>测试样本没有参与归一化、搜索或拟合。</translation>
    </message>
    <message>
        <source>Weights on the scaled features</source>
        <translation>归一化后特征的权重</translation>
    </message>
    <message>
        <source>Change in {name}</source>
        <translation>{name}的变化</translation>
    </message>
    <message>
        <source>{title}: the first {count} of {total:,}</source>
        <translation>{title}：{total:,} 项中的前 {count} 项</translation>
    </message>
    <message>
        <source>Probability</source>
        <translation>概率</translation>
    </message>
    <message>
        <source>Probability of the likeliest class, %</source>
        <translation>最可能类别的概率，%</translation>
    </message>
    <message>
        <source>Probability of “{name}”, %</source>
        <translation>“{name}”的概率，%</translation>
    </message>
    <message>
        <source>Calibration: log loss {loss}</source>
        <translation>概率校准：对数损失 {loss}</translation>
    </message>
    <message>
        <source>perfect calibration</source>
        <translation>完全校准</translation>
    </message>
    <message>
        <source>a larger dot has more rows</source>
        <translation>点越大，样本越多</translation>
    </message>
    <message>
        <source>Permutation importance</source>
        <extracomment>The minimum and maximum height of a bar&apos;s row.</extracomment>
        <translation>置换重要性</translation>
    </message>
    <message>
        <source>True − predicted</source>
        <translation>真实值 − 预测值</translation>
    </message>
    <message>
        <source>{varied}, at {others}</source>
        <translation>{varied}（{others}）</translation>
    </message>
    <message>
        <source>training rows</source>
        <translation>训练样本</translation>
    </message>
    <message>
        <source>cross-validation</source>
        <translation>交叉验证</translation>
    </message>
    <message>
        <source>Primal</source>
        <translation>原问题</translation>
    </message>
    <message>
        <source>Dual</source>
        <translation>对偶问题</translation>
    </message>
    <message>
        <source>start</source>
        <translation>起点</translation>
    </message>
    <message>
        <source>optimum</source>
        <translation>最优解</translation>
    </message>
    <message>
        <source>random sampling</source>
        <translation>随机采样</translation>
    </message>
    <message>
        <source>active learning</source>
        <translation>主动学习</translation>
    </message>
    <message>
        <source>ν is infeasible; it must be less than twice the smaller class&apos;s share of the rows</source>
        <extracomment>Run files store this text.</extracomment>
        <translation>ν 不可行；它必须小于较小类别所占比例的两倍</translation>
    </message>
    <message>
        <source>C-SVC: classification</source>
        <extracomment>A key of MULTICLASS_STRATEGIES. A key of SCORERS. The positive class for the F1 metric, or None for the macro average.</extracomment>
        <translation>C-SVC：分类</translation>
    </message>
    <message>
        <source>ν-SVC: classification</source>
        <extracomment>&quot;equal&quot;, &quot;balanced&quot;, or a multiplier of C for each class.</extracomment>
        <translation>ν-SVC：分类</translation>
    </message>
    <message>
        <source>this ν leaves no margin; raise it</source>
        <translation>此 ν 下没有间隔；请调大</translation>
    </message>
    <message>
        <source>Outliers: {count:,} of {rows:,} rows.</source>
        <translation>离群点：{rows:,} 行中有 {count:,} 行。</translation>
    </message>
    <message>
        <source>One-class: outliers</source>
        <translation>单类：离群点</translation>
    </message>
    <message>
        <source>no boundary exists with this ν and kernel</source>
        <translation>此 ν 和核函数下不存在边界</translation>
    </message>
    <message>
        <source>Only a linear model has a weight for each feature; train one with {option}.</source>
        <extracomment>With more columns than this, only a subset is permuted. The size of that subset: the columns with the largest weights in `Predictor.primal_coef`. Rows are subsampled, within these limits, so that the work equals about `_KERNEL_VALUE_BUDGET` kernel evaluations on 30 features. The weights on the scaled features, which can be compared with each other. Shape (columns, permutations). Whether the rows are test rows. Training rows overstate the importance of a column that the model overfits. The number of columns before screening; `column_names` may be a subset.</extracomment>
        <translation>只有线性模型才有每个特征的权重；请用 {option} 训练一个。</translation>
    </message>
    <message>
        <source>Feature importance is not available for a precomputed kernel, which has no feature columns.</source>
        <translation>预先计算的核矩阵没有特征列，无法计算特征重要性。</translation>
    </message>
    <message>
        <source>Only a classifier has probabilities, and this model&apos;s type is {name}.</source>
        <extracomment>The maximum features, or decision values, in one chunk. Chunks bound the memory of a bulk prediction. For binary tasks: the index of the positive class, and the score above which it is predicted. None unless `task.has_probabilities`.</extracomment>
        <translation>只有分类器才有概率，而此模型的类型是 {name}。</translation>
    </message>
    <message>
        <source>Confidence</source>
        <extracomment>The fraction of the bar that the first class fills, or None without a prediction.</extracomment>
        <translation>把握</translation>
    </message>
    <message>
        <source>The position as a FEN. Type or paste another.</source>
        <extracomment>The move, with its promotion.</extracomment>
        <translation>当前局面的 FEN。可以输入或粘贴另一个。</translation>
    </message>
    <message>
        <source>Apply a feature map into 3D, where a plane can separate the classes.</source>
        <extracomment>The delay before a running fit shows the busy label. The marker of each class, as text. Emitted when a response for the current scene has been displayed.</extracomment>
        <translation>通过特征映射把点映射到三维，在那里可以用平面分开两类。</translation>
    </message>
    <message>
        <source>With a formula, the model is a linear SVM on x, y and z. With f(x), z is the model&apos;s decision value.</source>
        <extracomment>The model of the current run, while that run is of the current scene. The pointer&apos;s coordinates, and the index of the point under it, if any.</extracomment>
        <translation>选择公式时，模型是 x、y、z 上的线性 SVM；选择 f(x) 时，z 是模型的决策值。</translation>
    </message>
    <message>
        <source>Votes</source>
        <translation>投票</translation>
    </message>
    <message>
        <source>Each pair of classes has a binary classifier, and the class with the most votes wins.</source>
        <translation>每两个类别之间有一个二分类器，得票最多的类别胜出。</translation>
    </message>
    <message>
        <source>Each class has a binary classifier against the rest, and the largest decision value wins.</source>
        <translation>每个类别对其余类别各有一个二分类器，决策值最大者获胜。</translation>
    </message>
    <message>
        <source>Largest f(x)</source>
        <translation>f(x) 最大者</translation>
    </message>
    <message>
        <source>Fitting…</source>
        <translation>正在拟合…</translation>
    </message>
    <message>
        <source>Threshold: {value}</source>
        <extracomment>Each entry is a marker (a class index, ERROR_MARKER or None) and a text.</extracomment>
        <translation>阈值：{value}</translation>
    </message>
    <message>
        <source>{count} on the wrong side of the plane</source>
        <translation>{count} 个点在平面错误的一侧</translation>
    </message>
    <message>
        <source>A plane separates the classes.</source>
        <translation>一个平面就分开了两类。</translation>
    </message>
    <message>
        <source>Support vectors: {count} of {points}</source>
        <translation>支持向量：{count} / {points}</translation>
    </message>
    <message>
        <source>Outliers: {count}</source>
        <translation>离群点：{count}</translation>
    </message>
    <message>
        <source>Outside the tube: {count}</source>
        <translation>管道之外：{count}</translation>
    </message>
    <message>
        <source>Margin: {width}</source>
        <translation>间隔：{width}</translation>
    </message>
    <message>
        <source>LIBSVM reached its iteration limit. Lower C.</source>
        <translation>LIBSVM 已达到迭代次数上限。请减小 C。</translation>
    </message>
    <message>
        <source>a tie</source>
        <translation>平票</translation>
    </message>
    <message>
        <source>Points in three dimensions</source>
        <extracomment>The initial rotation about the vertical axis, and the initial tilt from the top-down view, in radians.</extracomment>
        <translation>三维空间中的点</translation>
    </message>
    <message>
        <source>Clear all points</source>
        <extracomment>Emitted after an edit, with the scene and whether only its points changed. The kernel that a feature map has replaced. The scene before the current gesture, or None if no gesture is in progress.</extracomment>
        <translation>清除所有点</translation>
    </message>
    <message>
        <source>Feature map into 3D</source>
        <translation>特征映射到三维</translation>
    </message>
    <message>
        <source>Open points…</source>
        <translation>打开点集…</translation>
    </message>
    <message>
        <source>Save points…</source>
        <translation>保存点集…</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>These are the points of the current run. Undo restores the previous points.</source>
        <translation>这些是当前所显示模型的点。撤销可恢复之前的点。</translation>
    </message>
    <message>
        <source>Click to add a point, drag to move one, right-click to delete. Circled points are support vectors.</source>
        <translation>点击添加点，拖动移动点，右键删除点。带圈的点是支持向量。</translation>
    </message>
    <message>
        <source>The points have changed since the search began. Its parameters now apply to these.</source>
        <translation>搜索开始后，点已有改动。搜索得到的参数现已用于当前的点。</translation>
    </message>
    <message>
        <source>Open points</source>
        <translation>打开点集</translation>
    </message>
    <message>
        <source>The points of {name} have been moved and scaled to fit.</source>
        <translation>{name} 中的点已平移并缩放到可见范围内。</translation>
    </message>
    <message>
        <source>Save the points</source>
        <translation>保存点集</translation>
    </message>
    <message>
        <source>Points in the plane</source>
        <extracomment>The tool that deletes points. Every other tool is a class index. The distance between sprayed points, in pixels. A press that moves fewer pixels than this is a click, not a drag. A point is pressed, and the pointer has not yet moved by `_MIN_DRAG_DISTANCE`. Emitted with the scene after each change by the user. Emitted when the mouse button or the key is released. Emitted with the pointer&apos;s coordinates or None, and the index of the point under it or None. The class of new points, or ERASER_TOOL. The index of the highlighted point, which the keys act on. None while no button is pressed. The pixel of the press, or of the last sprayed point.</extracomment>
        <translation>平面上的点</translation>
    </message>
    <message>
        <source>Click anywhere to add a point.</source>
        <translation>点击任意位置添加一个点。</translation>
    </message>
    <message>
        <source>In the playground, 1, 2 and 3 choose a class and Space adds a point. Page Up and Page Down choose a point, the arrow keys move it, and Delete removes it.</source>
        <translation>在实验场中，按 1、2、3 选择类别，按空格键添加点。Page Up 和 Page Down 选择点，方向键移动它，Delete 删除它。</translation>
    </message>
    <message>
        <source>Playground</source>
        <extracomment>Emitted with a run that comes from a search, a selected candidate or the history. The playground&apos;s latest run, and the scene that it represents. Whether that run was created outside this object. Aborts the running training.</extracomment>
        <translation>实验场</translation>
    </message>
    <message>
        <source>{name} must be a number from {low} to {high}.</source>
        <extracomment>The scale of each slider, by the name of its field in Scene. Emitted with the name of the Scene field and its new value.</extracomment>
        <translation>{name} 必须是 {low} 到 {high} 之间的数。</translation>
    </message>
    <message>
        <source>RMSE {error} on {rows:,} rows</source>
        <translation>{rows:,} 行的 RMSE 为 {error}</translation>
    </message>
    <message>
        <source>Outliers: {count:,} of {rows:,}</source>
        <translation>离群点：{count:,} / {rows:,}</translation>
    </message>
    <message>
        <source>Rows: {count:,}</source>
        <extracomment>The dataset indices of the listed rows.</extracomment>
        <translation>{count:,} 行</translation>
    </message>
    <message>
        <source>Shading: the SVM&apos;s prediction.</source>
        <extracomment>((x_min, x_max), (y_min, y_max)). The prediction grid has as many points as this kernel budget allows, within these limits on its side length.</extracomment>
        <translation>底色：SVM 的预测值。</translation>
    </message>
    <message>
        <source>Line: an exact prediction. Band: the ε-tube.</source>
        <translation>实线：预测完全准确。色带：ε 管道。</translation>
    </message>
    <message>
        <source>Line: the SVM&apos;s prediction. Band: its ε-tube.</source>
        <translation>实线：SVM 的预测值。色带：ε 管道。</translation>
    </message>
    <message>
        <source>Line: the SVM&apos;s boundary. Dashes: its margins.</source>
        <translation>实线：SVM 的分界线。虚线：间隔的边缘。</translation>
    </message>
    <message>
        <source>Line: the SVM&apos;s boundary.</source>
        <translation>实线：SVM 的分界线。</translation>
    </message>
    <message>
        <source>The row&apos;s values</source>
        <translation>这一行的值</translation>
    </message>
    <message>
        <source>missing</source>
        <extracomment>A row with more columns than this is entered as one line of text.</extracomment>
        <translation>缺失</translation>
    </message>
    <message>
        <source>missing: {median:g}</source>
        <translation>缺失：{median:g}</translation>
    </message>
    <message>
        <source>Paste the row&apos;s kernel value with each of the {count:,} samples.</source>
        <translation>请粘贴该行与全部 {count:,} 个样本的核函数值。</translation>
    </message>
    <message>
        <source>Paste the row&apos;s {count:,} values, with commas between.</source>
        <translation>粘贴这一行的 {count:,} 个值，用逗号分隔。</translation>
    </message>
    <message>
        <source>Type the values that are not 0, numbered as in the data file, such as 3:1 17:0.5.</source>
        <translation>输入不为 0 的值，编号与数据文件一致，例如 3:1 17:0.5。</translation>
    </message>
    <message>
        <source>“{text}” in “{name}” is not a plain number.</source>
        <translation>“{name}”中的“{text}”不是普通的数。</translation>
    </message>
    <message>
        <source>All</source>
        <extracomment>The index of the predicted value in the row predictions table of a labeled dataset. Emitted with the row&apos;s index in the dataset. Emitted when the table drops the box filter to show a row outside it.
----------
Each endgame&apos;s model and its name, or None to use the bundled model. The names of the models that were used. Emitted with the file&apos;s Path when the user asks to train on it. The request key holds these models&apos; `id`s, which must not be reused while it is current.</extracomment>
        <translation>全部</translation>
    </message>
    <message>
        <source>Mistakes</source>
        <translation>错误</translation>
    </message>
    <message>
        <source>Large errors</source>
        <translation>大误差</translation>
    </message>
    <message>
        <source>Which rows to list. The worst, or the most outlying, come first.</source>
        <translation>列出哪些行。错得最多或最离群的排在最前。</translation>
    </message>
    <message>
        <source>Predict new rows</source>
        <translation>预测新数据</translation>
    </message>
    <message>
        <source>In the box: {count:,}</source>
        <translation>框内：{count:,} 行</translation>
    </message>
    <message>
        <source>test</source>
        <translation>测试</translation>
    </message>
    <message>
        <source>checking</source>
        <translation>核对</translation>
    </message>
    <message>
        <source>training</source>
        <translation>训练</translation>
    </message>
    <message>
        <source>Used for</source>
        <translation>用于</translation>
    </message>
    <message>
        <source>Fruit</source>
        <extracomment>A one-sentence description of the learning task.</extracomment>
        <translation>水果</translation>
    </message>
    <message>
        <source>Bicycle hire</source>
        <translation>单车租借</translation>
    </message>
    <message>
        <source>green</source>
        <translation>绿</translation>
    </message>
    <message>
        <source>yellow</source>
        <translation>黄</translation>
    </message>
    <message>
        <source>red</source>
        <translation>红</translation>
    </message>
    <message>
        <source>apple</source>
        <translation>苹果</translation>
    </message>
    <message>
        <source>pear</source>
        <translation>梨</translation>
    </message>
    <message>
        <source>peach</source>
        <translation>桃</translation>
    </message>
    <message>
        <source>width (mm)</source>
        <translation>宽（毫米）</translation>
    </message>
    <message>
        <source>height (mm)</source>
        <translation>高（毫米）</translation>
    </message>
    <message>
        <source>weight (g)</source>
        <translation>重量（克）</translation>
    </message>
    <message>
        <source>sugar (%)</source>
        <translation>糖度（%）</translation>
    </message>
    <message>
        <source>colour</source>
        <translation>颜色</translation>
    </message>
    <message>
        <source>class</source>
        <translation>类别</translation>
    </message>
    <message>
        <source>target</source>
        <translation>目标</translation>
    </message>
    <message>
        <source>One row per sample, and a target column: classes or continuous values.</source>
        <translation>每行一个样本，另有一列目标：类别或连续值。</translation>
    </message>
    <message>
        <source>Or try an example. Both datasets are synthetic.</source>
        <translation>也可以试用示例。两个数据集都是合成的。</translation>
    </message>
    <message>
        <source>made-up-fruit</source>
        <translation>虚构的水果数据</translation>
    </message>
    <message>
        <source>Classify three kinds of fruit, from numbers and categories with missing values.</source>
        <translation>根据带缺失值的数值和类别特征，对三种水果分类。</translation>
    </message>
    <message>
        <source>Regression: predict a day&apos;s hires from its temperature.</source>
        <translation>回归：根据气温预测当天的租车量。</translation>
    </message>
    <message>
        <source>made-up-bicycle-hire</source>
        <translation>虚构的单车租借数据</translation>
    </message>
    <message>
        <source>temperature (°C)</source>
        <translation>气温（°C）</translation>
    </message>
    <message>
        <source>Scatter plot</source>
        <extracomment>The maximum distance in pixels between the mouse and the point that it selects. The distance in pixels that the mouse must move to start a drag. Emitted with the index of the clicked point. Emitted with the indices of the points in the box, or with None when the box is cleared. Emitted with the zoom center in data coordinates, and the factor to scale the limits by.</extracomment>
        <translation>散点图</translation>
    </message>
    <message>
        <source>Component {number}</source>
        <extracomment>The maximum number of rows that PCA is fitted to. Maps a dataset&apos;s values to scaled features. The components, of shape (n_features, 2). The mean projection, of shape (2,), which is subtracted to center the result. The fraction of the variance along each component, of shape (2,). Components that explain less variance than this, as is typical of text data, are uninformative on their own. The index of an input column, or a derived axis. None until a model has been trained on the dataset.</extracomment>
        <translation>主成分 {number}</translation>
    </message>
    <message>
        <source>SVM&apos;s score</source>
        <translation>SVM 的得分</translation>
    </message>
    <message>
        <source>SVM&apos;s prediction</source>
        <translation>SVM 的预测值</translation>
    </message>
    <message>
        <source>Line in the file</source>
        <translation>文件中的行号</translation>
    </message>
    <message>
        <source>Component {number}: {share}% of the variance</source>
        <translation>主成分 {number}：占方差的 {share}%</translation>
    </message>
    <message>
        <source>Rook ending, trained on errors</source>
        <translation>车残局，纠错训练</translation>
    </message>
    <message>
        <source>Pawn ending, trained on errors</source>
        <translation>兵残局，纠错训练</translation>
    </message>
    <message>
        <source>{title} (mine)</source>
        <translation>{title}（我的）</translation>
    </message>
    <message>
        <source>threshold {value:g}</source>
        <translation>阈值 {value:g}</translation>
    </message>
    <message>
        <source>Rows, the largest error first</source>
        <translation>样本（误差大的在前）</translation>
    </message>
    <message>
        <source>Rows, the most outlying first</source>
        <translation>样本（最离群的在前）</translation>
    </message>
    <message>
        <source>Permutation</source>
        <translation>置换</translation>
    </message>
    <message>
        <source>The decision value is the sum of the scaled features, each times its weight, plus b.</source>
        <translation>把归一化后的各特征乘以其权重并相加，再加上 b，就得到决策值。</translation>
    </message>
    <message>
        <source>Permuting each column in turn…</source>
        <translation>正在逐列置换…</translation>
    </message>
    <message>
        <source>at the trial threshold {value}</source>
        <translation>使用试用阈值 {value}</translation>
    </message>
    <message>
        <source>Scores</source>
        <translation>得分</translation>
    </message>
    <message>
        <source>The command is on the clipboard.</source>
        <translation>命令已复制到剪贴板。</translation>
    </message>
    <message>
        <source>a sum of two</source>
        <translation>两个核相加</translation>
    </message>
    <message>
        <source>a product of two</source>
        <translation>两个核之积</translation>
    </message>
    <message>
        <source>Show me</source>
        <translation>看示例</translation>
    </message>
    <message>
        <source>The decision value is the sum of the support vectors&apos; contributions αyK, plus the bias. K is the kernel value between a support vector and the sample. The Why? tab lists the contributions for the selected sample.</source>
        <translation>决策值等于各支持向量的贡献 αyK 相加，再加上偏置。K 是支持向量与样本之间的核函数值。“为什么？”标签页列出当前样本的各项贡献。</translation>
    </message>
    <message>
        <source>Only samples near the decision boundary determine it, so an SVM can select its own training set: fit, add the misclassified or least confident samples, and fit again. This often needs far fewer samples than random sampling.</source>
        <translation>只有靠近决策边界的样本才决定它的形状，所以 SVM 可以自己挑选训练集：先拟合，再加入错分的或置信度最低的样本，然后重新拟合。这样所需的样本往往比随机抽样少得多。</translation>
    </message>
    <message>
        <source>A model that evaluates positions can play: it scores the position after each legal move, and selects the best. Under the board, choose the SVM for either side.</source>
        <translation>能评估局面的模型也能下棋：它给每步合法着法之后的局面打分，然后选最好的一步。在棋盘下方，可以让 SVM 执任意一方。</translation>
    </message>
    <message>
        <source>one move too few</source>
        <extracomment>The ways to mispredict a win&apos;s moves to mate. The keys and names appear in the JSON output.</extracomment>
        <translation>少算一步</translation>
    </message>
    <message>
        <source>The mate takes one move more than predicted.</source>
        <translation>实际将杀比预测多一步。</translation>
    </message>
    <message>
        <source>The mate takes one move fewer than predicted.</source>
        <translation>实际将杀比预测少一步。</translation>
    </message>
    <message>
        <source>The predicted distance to mate is off by two moves.</source>
        <translation>预测的将杀步数相差两步。</translation>
    </message>
    <message>
        <source>The predicted distance to mate is off by more than two moves.</source>
        <translation>预测的将杀步数相差超过两步。</translation>
    </message>
    <message>
        <source>one move too many</source>
        <translation>多算一步</translation>
    </message>
    <message>
        <source>off by two moves</source>
        <translation>相差两步</translation>
    </message>
    <message>
        <source>off by more</source>
        <translation>相差更多</translation>
    </message>
    <message>
        <source>The file has more than {limit:,} kinds of EPD operation, which is the limit.</source>
        <translation>文件中的 EPD 操作超过了 {limit:,} 种的上限。</translation>
    </message>
    <message>
        <source>The file holds chess games, whose positions can be predicted by a model of an endgame. A game&apos;s result is not the truth of a position, so there is nothing to train or test on.</source>
        <translation>文件中是对局，其局面可以用残局模型来预测。对局的结果并不是局面的真实结果，所以不能用来训练或测试。</translation>
    </message>
    <message>
        <source>No position has two kings and one rook or one pawn, and nothing else.</source>
        <extracomment>The fields of each position of a game. Each position&apos;s line number in the file, or that of the start of its game. The file&apos;s other values for each position, by column name. Whether the positions come from games. The fields are then GAME_FIELDS. Whether a field names results, on which a model could be trained.</extracomment>
        <translation>没有一个局面是只有双王和一个车或一个兵的。</translation>
    </message>
    <message>
        <source>Left out, as they have other pieces: line {lines} ({count:,} in all).</source>
        <translation>因有其他棋子而略去：第 {lines} 行（共 {count:,} 个）。</translation>
    </message>
    <message>
        <source>“{name}” is not the result with best play at line {lines} ({count:,} in all).</source>
        <translation>第 {lines} 行的“{name}”不是最佳应对下的结果（共 {count:,} 个）。</translation>
    </message>
    <message>
        <source>Games that reach no position of a rook or pawn ending that is covered: {count:,} of {games:,}.</source>
        <translation>没有走到模型涵盖的单车或单兵残局的对局：{games:,} 局中的 {count:,} 局。</translation>
    </message>
    <message>
        <source>Games that are read only as far as a fault: {count:,} of {games:,}.</source>
        <translation>只读到出错之处的对局：{games:,} 局中的 {count:,} 局。</translation>
    </message>
    <message>
        <source>The file has no position to predict.</source>
        <translation>文件中没有可预测的局面。</translation>
    </message>
    <message>
        <source>white king&apos;s file</source>
        <extracomment>The display name of each term, as source text for `tr`. Distances are in king moves.</extracomment>
        <translation>白王所在直线</translation>
    </message>
    <message>
        <source>white king&apos;s rank</source>
        <translation>白王所在横线</translation>
    </message>
    <message>
        <source>rook&apos;s file</source>
        <translation>车所在直线</translation>
    </message>
    <message>
        <source>rook&apos;s rank</source>
        <translation>车所在横线</translation>
    </message>
    <message>
        <source>pawn&apos;s file</source>
        <translation>兵所在直线</translation>
    </message>
    <message>
        <source>pawn&apos;s rank</source>
        <translation>兵所在横线</translation>
    </message>
    <message>
        <source>black king&apos;s file</source>
        <translation>黑王所在直线</translation>
    </message>
    <message>
        <source>black king&apos;s rank</source>
        <translation>黑王所在横线</translation>
    </message>
    <message>
        <source>White is to move</source>
        <translation>轮到白方走</translation>
    </message>
    <message>
        <source>distance between the kings</source>
        <translation>两王的距离</translation>
    </message>
    <message>
        <source>white king&apos;s distance to the rook</source>
        <translation>白王到车的距离</translation>
    </message>
    <message>
        <source>black king&apos;s distance to the rook</source>
        <translation>黑王到车的距离</translation>
    </message>
    <message>
        <source>kings&apos; distance to a shared file or rank</source>
        <translation>两王到同线的距离</translation>
    </message>
    <message>
        <source>white king&apos;s distance to the rook&apos;s lines</source>
        <translation>白王到车线的距离</translation>
    </message>
    <message>
        <source>black king&apos;s distance to the rook&apos;s lines</source>
        <translation>黑王到车线的距离</translation>
    </message>
    <message>
        <source>white king&apos;s distance to an edge</source>
        <translation>白王到边线的距离</translation>
    </message>
    <message>
        <source>white king&apos;s distance to a corner</source>
        <translation>白王到角格的距离</translation>
    </message>
    <message>
        <source>rook&apos;s distance to an edge</source>
        <translation>车到边线的距离</translation>
    </message>
    <message>
        <source>rook&apos;s distance to a corner</source>
        <translation>车到角格的距离</translation>
    </message>
    <message>
        <source>black king&apos;s distance to an edge</source>
        <translation>黑王到边线的距离</translation>
    </message>
    <message>
        <source>black king&apos;s distance to a corner</source>
        <translation>黑王到角格的距离</translation>
    </message>
    <message>
        <source>black king&apos;s file after centralising</source>
        <translation>黑王中心化一步后的直线</translation>
    </message>
    <message>
        <source>black king&apos;s rank after centralising</source>
        <translation>黑王中心化一步后的横线</translation>
    </message>
    <message>
        <source>distance to an edge file after centralising</source>
        <translation>中心化后到 a、h 线的距离</translation>
    </message>
    <message>
        <source>distance to an edge after centralising</source>
        <translation>中心化后到边线的距离</translation>
    </message>
    <message>
        <source>file distance to the rook after centralising</source>
        <translation>中心化后与车的直线间距</translation>
    </message>
    <message>
        <source>rank distance to the rook after centralising</source>
        <translation>中心化后与车的横线间距</translation>
    </message>
    <message>
        <source>rook&apos;s distance to the a- or h-file</source>
        <translation>车到 a、h 线的距离</translation>
    </message>
    <message>
        <source>rook&apos;s distance to a back rank</source>
        <translation>车到底线的距离</translation>
    </message>
    <message>
        <source>rook&apos;s offset along the black king&apos;s edge</source>
        <translation>车沿黑王所靠边线的偏移</translation>
    </message>
    <message>
        <source>rook&apos;s coordinate along the kings&apos; axis</source>
        <translation>车沿两王方向的坐标</translation>
    </message>
    <message>
        <source>white king&apos;s file distance to the rook</source>
        <translation>白王与车的直线间距</translation>
    </message>
    <message>
        <source>black king&apos;s rank distance to the rook</source>
        <translation>黑王与车的横线间距</translation>
    </message>
    <message>
        <source>box&apos;s width, unless the king blocks the rook</source>
        <translation>白王未挡车时的活动区宽度</translation>
    </message>
    <message>
        <source>box&apos;s height, unless the king blocks the rook</source>
        <translation>白王未挡车时的活动区高度</translation>
    </message>
    <message>
        <source>white king&apos;s distance outside the box</source>
        <translation>白王在活动区外的距离</translation>
    </message>
    <message>
        <source>white king blocks the rook&apos;s file</source>
        <translation>白王挡住车的直线</translation>
    </message>
    <message>
        <source>white king blocks the rook&apos;s rank</source>
        <translation>白王挡住车的横线</translation>
    </message>
    <message>
        <source>rook is below its king on the same file</source>
        <translation>车在白王同一直线的下方</translation>
    </message>
    <message>
        <source>rook is left of its king on the same rank</source>
        <translation>车在白王同一横线的左侧</translation>
    </message>
    <message>
        <source>black king&apos;s lead in the race to the rook</source>
        <translation>黑王抢先到车的步数</translation>
    </message>
    <message>
        <source>black king&apos;s lead after centralising</source>
        <translation>中心化后黑王抢先的步数</translation>
    </message>
    <message>
        <source>loose rook&apos;s distance to an edge</source>
        <translation>无根车到边线的距离</translation>
    </message>
    <message>
        <source>exposed rook&apos;s distance to an edge</source>
        <translation>暴露的车到边线的距离</translation>
    </message>
    <message>
        <source>rook pawn</source>
        <translation>边兵</translation>
    </message>
    <message>
        <source>white king&apos;s file distance to the pawn</source>
        <translation>白王与兵的直线间距</translation>
    </message>
    <message>
        <source>black king&apos;s file distance to the pawn</source>
        <translation>黑王与兵的直线间距</translation>
    </message>
    <message>
        <source>kings are on the same side of the pawn</source>
        <translation>两王在兵的同侧</translation>
    </message>
    <message>
        <source>black king&apos;s distance to the pawn</source>
        <translation>黑王到兵的距离</translation>
    </message>
    <message>
        <source>white king is in front of the pawn</source>
        <translation>白王在兵前</translation>
    </message>
    <message>
        <source>black king is in front of the pawn</source>
        <translation>黑王在兵前</translation>
    </message>
    <message>
        <source>black king&apos;s distance to the pawn&apos;s square</source>
        <translation>黑王到兵的方形区的距离</translation>
    </message>
    <message>
        <source>pawn is en prise</source>
        <translation>兵无保护且受攻击</translation>
    </message>
    <message>
        <source>king is outside the square of the pawn</source>
        <translation>黑王在兵的方形区之外</translation>
    </message>
    <message>
        <source>White&apos;s lead in the race to the pawn</source>
        <translation>白方抢先到兵的步数</translation>
    </message>
    <message>
        <source>White&apos;s lead to the pawn, with a double step</source>
        <translation>算上兵进两格的抢先步数</translation>
    </message>
    <message>
        <source>White&apos;s lead to a rook pawn&apos;s key squares</source>
        <translation>白方抢边兵关键格的领先</translation>
    </message>
    <message>
        <source>file distance between the kings</source>
        <translation>两王的直线间距</translation>
    </message>
    <message>
        <source>white king shoulders off the black king</source>
        <translation>白王挤开黑王</translation>
    </message>
    <message>
        <source>white king is on the long diagonal</source>
        <translation>白王在大斜线上</translation>
    </message>
    <message>
        <source>black king&apos;s distance from a1</source>
        <translation>黑王到 a1 的距离</translation>
    </message>
    <message>
        <source>kings are a knight&apos;s move apart</source>
        <translation>两王相隔一个马步</translation>
    </message>
    <message>
        <source>rook&apos;s ranks above the white king</source>
        <translation>车高出白王的横线数</translation>
    </message>
    <message>
        <source>short side of the black king&apos;s box</source>
        <translation>黑王活动区的短边</translation>
    </message>
    <message>
        <source>long side of the black king&apos;s box</source>
        <translation>黑王活动区的长边</translation>
    </message>
    <message>
        <source>box&apos;s width</source>
        <translation>活动区的宽度</translation>
    </message>
    <message>
        <source>box&apos;s height</source>
        <translation>活动区的高度</translation>
    </message>
    <message>
        <source>height of a box below the rook</source>
        <translation>车下方活动区的高度</translation>
    </message>
    <message>
        <source>box&apos;s long side, if the rook is safe</source>
        <translation>车安全时活动区的长边</translation>
    </message>
    <message>
        <source>rook is stranded near the black king</source>
        <translation>车孤立在黑王附近</translation>
    </message>
    <message>
        <source>black king&apos;s ranks ahead of the pawn</source>
        <translation>黑王在兵前方的横线数</translation>
    </message>
    <message>
        <source>black king&apos;s ranks behind the pawn</source>
        <translation>黑王落后于兵的横线数</translation>
    </message>
    <message>
        <source>pawn is caught</source>
        <translation>兵会被追上</translation>
    </message>
    <message>
        <source>White&apos;s lead to escort the pawn</source>
        <translation>白方抢先护兵的步数</translation>
    </message>
    <message>
        <source>White&apos;s best lead to a key square</source>
        <translation>白方抢关键格的最大领先</translation>
    </message>
    <message>
        <source>White&apos;s worst lead to a key square</source>
        <translation>白方抢关键格的最小领先</translation>
    </message>
    <message>
        <source>black king&apos;s ranks beyond the key squares</source>
        <translation>黑王越过关键格的横线数</translation>
    </message>
    <message>
        <source>White&apos;s lead to the sixth rank</source>
        <translation>白方抢第 6 横线的领先</translation>
    </message>
    <message>
        <source>White&apos;s lead to the opposition</source>
        <translation>白方抢对王的领先</translation>
    </message>
    <message>
        <source>White has the opposition from below</source>
        <translation>白方从下方对王</translation>
    </message>
    <message>
        <source>White has the opposition from above</source>
        <translation>白方从上方对王</translation>
    </message>
    <message>
        <source>White has the distant opposition</source>
        <translation>白方远距离对王</translation>
    </message>
    <message>
        <source>White&apos;s lead to the pawn&apos;s file</source>
        <translation>白方抢兵所在直线的领先</translation>
    </message>
    <message>
        <source>White&apos;s lead to the key squares&apos; rank</source>
        <translation>白方抢关键格所在横线的领先</translation>
    </message>
    <message>
        <source>White wins</source>
        <extracomment>A fixed rule, for the moves that leave a model&apos;s ending. The player names in PGN headers and comments, which are not translated. In PGN notation, such as &quot;1-0&quot;.</extracomment>
        <translation>白方胜</translation>
    </message>
    <message>
        <source>Black wins</source>
        <translation>黑方胜</translation>
    </message>
    <message>
        <source>Drawn</source>
        <translation>和棋</translation>
    </message>
    <message>
        <source>bare kings</source>
        <translation>只剩双王</translation>
    </message>
    <message>
        <source>insufficient material</source>
        <translation>子力不足</translation>
    </message>
    <message>
        <source>repetition</source>
        <translation>重复局面</translation>
    </message>
    <message>
        <source>fifty-move rule</source>
        <translation>五十回合规则</translation>
    </message>
    <message>
        <source>seventy-five-move rule</source>
        <translation>七十五回合规则</translation>
    </message>
    <message>
        <source>{move} is not a legal move.</source>
        <extracomment>The position, with an empty move stack. The source of the move, if known. Whether `player_type` moved as a fallback because the SVM could not.</extracomment>
        <translation>{move} 不是合法着法。</translation>
    </message>
    <message>
        <source>No game comes down to two kings and one rook, pawn or queen.</source>
        <translation>没有一局走到只剩双王和一个车、兵或后。</translation>
    </message>
    <message>
        <source>checked on all {rows:,} positions</source>
        <translation>已核对全部 {rows:,} 个局面</translation>
    </message>
    <message>
        <source>checked on all {rows:,} rows</source>
        <translation>已核对全部 {rows:,} 行</translation>
    </message>
    <message>
        <source>Errors on the test rows</source>
        <translation>测试行上的错误数</translation>
    </message>
    <message>
        <source>Errors on all positions</source>
        <translation>全部局面上的错误数</translation>
    </message>
    <message>
        <source>Errors on all rows</source>
        <translation>全部行上的错误数</translation>
    </message>
    <message>
        <source>Errors, active learning</source>
        <translation>错误数（主动学习）</translation>
    </message>
    <message>
        <source>Errors, random sampling</source>
        <translation>错误数（随机采样）</translation>
    </message>
    <message>
        <source>Errors with {rows:,} training rows: {errors:,} with active learning, {random_errors:,} with random sampling.</source>
        <translation>用 {rows:,} 个训练样本时的错误数：主动学习为 {errors:,}，随机采样为 {random_errors:,}。</translation>
    </message>
    <message>
        <source>From {first:,} rows drawn with the seed {seed}, each round added some misclassified rows, until there were {train:,} training rows.</source>
        <translation>从以种子 {seed} 抽取的 {first:,} 行开始，每轮加入一部分误分类样本，最终共有 {train:,} 个训练样本。</translation>
    </message>
    <message>
        <source>From {first:,} rows drawn with the seed {seed}, each round added the rows nearest the decision boundary, without using their labels, until there were {train:,} training rows.</source>
        <translation>从以种子 {seed} 抽取的 {first:,} 行开始，每轮在不使用标签的情况下加入最靠近决策边界的样本，最终共有 {train:,} 个训练样本。</translation>
    </message>
    <message>
        <source>Errors remained when the training set reached its limit of {rows:,} rows. Try {option}.</source>
        <translation>训练集已达到 {rows:,} 行的上限，但仍有错误。可试试 {option}。</translation>
    </message>
    <message>
        <source>Training rows that remain misclassified, even at the grid&apos;s largest parameters: {count:,}. The features may not separate them from rows of another class.</source>
        <translation>即使用网格中最大的参数，仍被误分类的训练样本：{count:,} 个。现有特征可能无法把它们与另一类的样本分开。</translation>
    </message>
    <message>
        <source>The model has no held-out score: it was {checked}, and trained on those that it misclassified.</source>
        <translation>此模型没有留出集得分：它{checked}，并用其中的误分类样本进行了训练。</translation>
    </message>
    <message>
        <source>That does not measure how it generalises to new rows.</source>
        <translation>这不能衡量它对新样本的泛化能力。</translation>
    </message>
    <message>
        <source>Active learning selects hard rows, so cross-validation on them underestimates the accuracy.</source>
        <translation>主动学习选出的是难例，因此在其上的交叉验证会低估识别率。</translation>
    </message>
    <message>
        <source>No row was held out, so there is no test: the model was {checked}.</source>
        <translation>没有留出任何行，因此没有测试：模型{checked}。</translation>
    </message>
    <message>
        <source>{test:,} rows from a separate file were kept for the test.</source>
        <translation>另一个文件中的 {test:,} 行留作测试。</translation>
    </message>
    <message>
        <source>{test:,} rows were first set aside at random for the test.</source>
        <translation>先随机留出 {test:,} 行作测试。</translation>
    </message>
    <message>
        <source>In each round, both sets of rows were fitted with the same parameters; in the last, {cell}.</source>
        <translation>每一轮中，两组样本都用相同的参数拟合；最后一轮为 {cell}。</translation>
    </message>
    <message>
        <source>{endgame}: {count} features</source>
        <translation>{endgame}：{count} 个特征</translation>
    </message>
    <message>
        <source>In formulas</source>
        <translation>公式中的名称</translation>
    </message>
    <message>
        <source>the final model</source>
        <translation>最终模型</translation>
    </message>
    <message>
        <source>This model was trained on plain data, so it cannot play chess.</source>
        <extracomment>Infinite for a draw. It is 0 for every win if the model does not predict depth. The tie-breaker: the best score of a longer outcome, minus that of a shorter one.</extracomment>
        <translation>此模型是用普通数据训练的，不能下棋。</translation>
    </message>
    <message>
        <source>This model has not learnt the results of positions, so it cannot choose a move.</source>
        <translation>此模型学的不是局面的结果，因此无法选择着法。</translation>
    </message>
    <message>
        <source>The game is over: {cause}.</source>
        <extracomment>The delay before the SVM&apos;s move is computed during a drag. It is too slow to compute for every square. The index of the piece whose decision map is shown.</extracomment>
        <translation>对局结束：{cause}。</translation>
    </message>
    <message>
        <source>This model plays only its own ending: {own}. The position is of another: {other}.</source>
        <translation>此模型只会下自己的残局：{own}。该局面属于另一种残局：{other}。</translation>
    </message>
    <message>
        <source>{option} needs {least} rows to choose from besides the test rows, and there are {rows:,}.</source>
        <extracomment>A search on fewer rows often selects useless parameters, and the rounds then query uninformative rows. A round adds at most `max_train_size` divided by this. The initial sample is at least as large. The dataset indices of the rows that can be queried, in random order. The ascending indices of the test rows; of all rows under error-driven sampling without a test file.</extracomment>
        <translation>{option} 需要测试行之外至少有 {least} 行可供挑选，现在只有 {rows:,} 行。</translation>
    </message>
    <message>
        <source>The training size is {size:,}, but there are only {rows:,} rows to choose from.</source>
        <translation>训练行数为 {size:,}，但可供挑选的只有 {rows:,} 行。</translation>
    </message>
    <message>
        <source>The class “{name}” did not come up in {size:,} rows drawn at random: raise {size_option}, or give {option}.</source>
        <translation>随机抽取的 {size:,} 行中没有出现类别“{name}”：请增大 {size_option}，或使用 {option}。</translation>
    </message>
    <message>
        <source>Autoplay</source>
        <extracomment>The bundled run that predicts the depth to mate in KRK. Emitted when `node` is set. Emitted when the players or their pending move change, but `node` does not. The runs that the depth run has replaced. If the user reopens one, it is not replaced again.</extracomment>
        <translation>自动对弈</translation>
    </message>
    <message>
        <source>Start of the game</source>
        <translation>对局开头</translation>
    </message>
    <message>
        <source>Previous move</source>
        <translation>上一步</translation>
    </message>
    <message>
        <source>Next move</source>
        <translation>下一步</translation>
    </message>
    <message>
        <source>End of the game</source>
        <translation>对局末尾</translation>
    </message>
    <message>
        <source>Copy the game as PGN</source>
        <translation>将对局复制为 PGN</translation>
    </message>
    <message>
        <source>White: {player}</source>
        <translation>白方：{player}</translation>
    </message>
    <message>
        <source>Black: {player}</source>
        <translation>黑方：{player}</translation>
    </message>
    <message>
        <source>you</source>
        <translation>你</translation>
    </message>
    <message>
        <source>the SVM</source>
        <translation>SVM</translation>
    </message>
    <message>
        <source>perfect play</source>
        <translation>完美着法</translation>
    </message>
    <message>
        <source>“{name}” plays, because it predicts the depth to mate. Choose any other model at the top.</source>
        <translation>改由“{name}”来下，因为它能预测将杀步数。可在顶部选择其他模型。</translation>
    </message>
    <message>
        <source>The game is on the clipboard.</source>
        <translation>对局已复制到剪贴板。</translation>
    </message>
    <message>
        <source>Moves</source>
        <extracomment>Emitted with the node that the move leads to. The node at which a move is scheduled or being computed. The angle that a mouse wheel reports per step, in eighths of a degree. Emitted with the node that the user selected. Emitted with the number of plies to advance, which is negative to go back.</extracomment>
        <translation>着法</translation>
    </message>
    <message>
        <source>No moves yet</source>
        <translation>尚无着法</translation>
    </message>
    <message>
        <source>Other moves were tried here. Click it again, or press Up or Down.</source>
        <translation>此处还试过其他着法。再点一次，或按上、下方向键。</translation>
    </message>
    <message>
        <source>Your move.</source>
        <translation>你走的着法。</translation>
    </message>
    <message>
        <source>The SVM chose {move}.</source>
        <translation>{move} 由 SVM 选出。</translation>
    </message>
    <message>
        <source>Perfect play chose {move}, not the SVM.</source>
        <translation>{move} 来自完美着法，并非 SVM 所选。</translation>
    </message>
    <message>
        <source>A fixed rule chose {move}, not the SVM.</source>
        <translation>{move} 来自固定规则，并非 SVM 所选。</translation>
    </message>
    <message>
        <source>{cause}: {count:,}</source>
        <extracomment>The table scrolls if it has more rows than this. Emitted when the user selects a cause.</extracomment>
        <translation>{cause}：{count:,}</translation>
    </message>
    <message>
        <source>Wrong only</source>
        <translation>只看错误</translation>
    </message>
    <message>
        <source>Train on it…</source>
        <translation>用它训练…</translation>
    </message>
    <message>
        <source>Close this list</source>
        <translation>关闭此列表</translation>
    </message>
    <message>
        <source>{name}, at the trial threshold</source>
        <translation>{name}（试用阈值）</translation>
    </message>
    <message>
        <source>Reading game {number:,}…</source>
        <translation>正在读取第 {number:,} 局…</translation>
    </message>
    <message>
        <source>The file has no FENs and no games.</source>
        <translation>文件中既没有 FEN，也没有对局。</translation>
    </message>
    <message>
        <source>Predicted by: {names}</source>
        <translation>所用模型：{names}</translation>
    </message>
    <message>
        <source>There is a binary classifier for each pair of classes. The closest pair gives the score.</source>
        <extracomment>Emitted with the dataset index of a clicked support vector. Emitted instead for a chess model, with the support vector&apos;s Position as displayed. Returns the color of the stronger side on the main board, and whether that board is flipped. The SVM&apos;s move that leads to the sample, for the displayed and for the pending explanation.</extracomment>
        <translation>每对类别各有一个二分类器，得分取自最接近的一对。</translation>
    </message>
    <message>
        <source>Strongest</source>
        <translation>最强</translation>
    </message>
    <message>
        <source>Most similar</source>
        <translation>最相似</translation>
    </message>
    <message>
        <source>A support vector&apos;s contribution αyK is its coefficient αy times its kernel value K with the sample.</source>
        <translation>支持向量的贡献 αyK 等于它的系数 αy 乘以它与样本的核函数值 K。</translation>
    </message>
    <message>
        <source>Select the worst-fitted sample</source>
        <translation>选择拟合最差的样本</translation>
    </message>
    <message>
        <source>Closest pair</source>
        <translation>最接近的一对</translation>
    </message>
    <message>
        <source>An SVM predicts by comparing a sample with its support vectors. Each one contributes its coefficient times its kernel value, and the contributions and the bias add up to the decision value.</source>
        <translation>SVM 通过把样本与各个支持向量比较来作出预测。每个支持向量的贡献是其系数乘以核函数值，所有贡献与偏置相加就是决策值。</translation>
    </message>
    <message>
        <source>Choose a row or a point, or type a row under “Predict new rows”.</source>
        <translation>请选择一行或一个点，或在“预测新数据”中输入一行。</translation>
    </message>
    <message>
        <source>The model predicts only a legal position of its ending in which the lone king is to move.</source>
        <translation>该模型只能预测其残局中轮到单王走棋的合法局面。</translation>
    </message>
    <message>
        <source>The model predicts only a legal position of its ending.</source>
        <translation>该模型只能预测其残局中的合法局面。</translation>
    </message>
    <message>
        <source>Against “{name}”</source>
        <translation>对“{name}”</translation>
    </message>
    <message>
        <source>Why does it say that?</source>
        <translation>它为什么这样判断？</translation>
    </message>
    <message>
        <source>Point anywhere in the plane, or click a point.</source>
        <translation>把指针移到平面上任意位置，或点击一个点。</translation>
    </message>
    <message>
        <source>After the SVM&apos;s {move}: {question}</source>
        <translation>SVM 走 {move} 之后：{question}</translation>
    </message>
    <message>
        <source>List…</source>
        <translation>列表…</translation>
    </message>
    <message>
        <source>List the features of this set</source>
        <translation>列出这个特征集的特征</translation>
    </message>
    <message>
        <source>“&gt; 1, 2” denotes two binary features, each indicating whether the value exceeds that number.</source>
        <translation>“&gt; 1, 2”表示两个二值特征，各自表示该值是否大于相应的数。</translation>
    </message>
    <message>
        <source>These options need the run&apos;s data file “{name}”, which was not found. Give its path.</source>
        <translation>这些选项需要本次运行的数据文件“{name}”，但未找到。请给出它的路径。</translation>
    </message>
    <message>
        <source>The data file “{name}” was not found, so the rows stored in the run are used.</source>
        <translation>未找到数据文件“{name}”，因此使用运行中保存的样本。</translation>
    </message>
    <message>
        <source>Line {line} is not valid JSON: {reason}.</source>
        <translation>第 {line} 行不是有效的 JSON：{reason}。</translation>
    </message>
    <message>
        <source>The JSON file must hold a list of records: objects, or arrays of one length.</source>
        <translation>JSON 文件必须是记录的列表：对象，或等长的数组。</translation>
    </message>
    <message>
        <source>“{name}” holds JSON arrays; a column needs one value for each row.</source>
        <translation>“{name}”含有 JSON 数组；每列在每行只能有一个值。</translation>
    </message>
    <message>
        <source>The fit failed: {reason}.</source>
        <extracomment>Grid samples per side while the scene is changing. Grid samples per side once no request has arrived for `_DEBOUNCE_SECONDS`. A superseded fit is aborted once it has run for this long. The timeout of a fit that must first start its worker process. With three classes, the binary classifier to draw. None draws the multi-class model. Whether to compute the 3D embedding too. The model to draw. With None, the scene is fitted. The last request computed at full resolution, without its model, and that model&apos;s offset. Whether a fit has been aborted, after which fits run in a process.</extracomment>
        <translation>拟合失败：{reason}。</translation>
    </message>
    <message>
        <source>The values of this sample are too large: the kernel overflows.</source>
        <extracomment>Row indices in the dataset. The kernel value between each support vector and the sample. The predicted class index, or the regression value. The classes that a positive and a negative value favour. None is &quot;the rest&quot;; for regression both are None. For multi-class models, each class&apos;s votes under one-vs-one, or else its score.</extracomment>
        <translation>这个样本的数值过大，核函数计算溢出。</translation>
    </message>
    <message>
        <source>expected the parameters {expected} for “{name}”, got {actual}</source>
        <extracomment>The stored key of each kernel parameter, by its name in `Kernel.params`. The stored keys never change. The message for each stored failure code. Any other failure, such as a crashed worker, is stored as its text.</extracomment>
        <translation>“{name}”的参数应为 {expected}，实际为 {actual}</translation>
    </message>
    <message>
        <source>“{name}” is unknown to this version</source>
        <extracomment>The largest absolute value allowed in a model. Its square is still finite in float64.</extracomment>
        <translation>此版本无法识别“{name}”</translation>
    </message>
    <message>
        <source>“{name}” is inconsistent with the rest of the file</source>
        <translation>“{name}”与文件的其余部分不一致</translation>
    </message>
    <message>
        <source>one-vs-one</source>
        <extracomment>The predicted class indices, of shape (n_samples,). Binary: the decision value, positive for class 0, of shape (n_samples,). Regression: the predicted target. Multi-class: shape (n_samples, n_classes), with each class&apos;s one-vs-rest value or its minimum one-vs-one value. For one-vs-one with `y_true` given: the decision values of the classifiers that involve each sample&apos;s true class, of shape (n_samples, n_classes − 1). Whether LIBSVM&apos;s model file can represent it: there is one subproblem per pair of classes, or only one.</extracomment>
        <translation>一对一</translation>
    </message>
    <message>
        <source>one-vs-rest</source>
        <translation>一对其余</translation>
    </message>
    <message>
        <source>joint (Weston–Watkins)</source>
        <translation>联合优化（Weston–Watkins）</translation>
    </message>
    <message>
        <source>Baseline RMSE (mean)</source>
        <extracomment>The default ε, as a fraction of the targets&apos; robust standard deviation. The largest default log₂ C, for targets with a `unit` of 1.</extracomment>
        <translation>均值基线的 RMSE</translation>
    </message>
    <message>
        <source>Baseline MAE (mean)</source>
        <translation>均值基线的 MAE</translation>
    </message>
    <message>
        <source>Baseline R² (mean)</source>
        <translation>均值基线的 R²</translation>
    </message>
    <message>
        <source>ε-SVR: regression</source>
        <translation>ε-SVR：回归</translation>
    </message>
    <message>
        <source>ν-SVR: regression</source>
        <translation>ν-SVR：回归</translation>
    </message>
    <message>
        <source>off</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>uncertainty sampling</source>
        <translation>不确定性采样</translation>
    </message>
    <message>
        <source>misclassified rows</source>
        <translation>错分样本</translation>
    </message>
    <message>
        <source>kernel value {0} × coefficient {1} = {2}</source>
        <extracomment>The maximum number of a row&apos;s values to display. Column widths in line heights: a row&apos;s name, each value, and the kernel value, coefficient and contribution.</extracomment>
        <translation>核函数值 {0} × 系数 {1} = {2}</translation>
    </message>
    <message>
        <source>{0}: {1} (this sample: {2})</source>
        <translation>{0}：{1}（当前样本：{2}）</translation>
    </message>
    <message>
        <source>No support vector contributes in this direction.</source>
        <extracomment>In line heights: the height of a row or heading, and the minimum height of a board. In a wide column, a board&apos;s minimum size is this fraction of the column&apos;s width. Emitted with the clicked support vector&apos;s index into the contribution arrays. Emitted with the ContributionBreakdown that is now listed. The rectangles of each group&apos;s heading and remainder row.</extracomment>
        <translation>没有支持向量朝这个方向作出贡献。</translation>
    </message>
    <message>
        <source>This sample</source>
        <translation>当前样本</translation>
    </message>
    <message>
        <source>Each bar starts where the one above it ends. Its solid part is the listed support vectors.</source>
        <extracomment>The name and formatted value of each of the four rows.</extracomment>
        <translation>每个条形从上一个条形的终点开始，深色部分是已列出的支持向量。</translation>
    </message>
    <message>
        <source>With more than two classes, the model consists of several binary classifiers.</source>
        <translation>类别多于两个时，模型由多个二分类器组成。</translation>
    </message>
    <message>
        <source>Binary classifier</source>
        <translation>二分类器</translation>
    </message>
</context>
</TS>
