% Prints, as JSON, what exported .mat files predict for the rows in FILE.rows.
f.relu = @(z) max(z, 0);
f.tanh = @tanh;
f.sigmoid = @(z) 1 ./ (1 + exp(-z));
f.softmax = @(z) exp(z) ./ sum(exp(z), 2);
f.squared = @(z) z;
f.poisson = @exp;

for path = argv()'
  file = load(path{1});
  facts = jsondecode(char(file.mlp));
  x = load([path{1} '.rows']);
  layers = sum(!cellfun(@isempty, regexp(fieldnames(file), '^(W|Theta)')));
  for n = 1:layers
    if n > 1
      x = f.(facts.activation)(x);
    end
    if isfield(file, 'Theta1')
      x = [ones(rows(x), 1) x] * file.(sprintf('Theta%d', n))';
    else
      x = x * file.(sprintf('W%d', n));
    end
    if isfield(file, sprintf('b%d', n))
      x += file.(sprintf('b%d', n));
    end
  end
  disp(jsonencode(f.(facts.loss)(x)'(:)));
end
